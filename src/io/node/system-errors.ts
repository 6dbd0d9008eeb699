const CAUSES: Record<string, string> = {
  EACCES: "permission is denied",
  EBUSY: "another program is using it",
  EDQUOT: "the disk quota is used up",
  EEXIST: "the file already exists",
  EFBIG: "the file would be larger than this disk allows",
  EISDIR: "this is a directory, not a file",
  ELOOP: "its symbolic links form a loop",
  ENAMETOOLONG: "the name is too long",
  ENOSPC: "the disk is full",
  ENOTDIR: "a part of the path is not a directory",
  EPERM: "permission is denied",
  EROFS: "the disk is read-only",
};

/** A failed system call in plain words. `missing` says what ENOENT means to the caller. */
export function explainSystemError(error: unknown, missing: string): string {
  const { code = "", message } = error as NodeJS.ErrnoException;
  return `${code === "ENOENT" ? missing : (CAUSES[code] ?? message)}.`;
}
