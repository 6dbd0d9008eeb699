/** The bytes in a size such as "512M", "2G" or "1.5 GiB", in steps of 1024. NaN for any other text. */
export function parseBytes(text: string): number {
  const [, number, prefix] = /^\s*(\d+\.?\d*|\.\d+)\s*(?:([kmgt])(?:i?b)?|b)?\s*$/i.exec(text) ?? [];
  return Math.floor(Number(number) * 1024 ** (prefix ? 1 + "kmgt".indexOf(prefix.toLowerCase()) : 0));
}
