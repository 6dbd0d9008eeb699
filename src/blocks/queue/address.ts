/** Where a queue's Redis is. There is no default: its clients would take a missing or empty host for this machine. */
import { VoxkilnError } from "../../errors.js";

/** A queue cannot be used, or a block failed on one of its workers. */
export class QueueError extends VoxkilnError {
  override name = "QueueError";
}

interface QueueAddress {
  readonly host: string;
  readonly port: number;
  readonly db: number;
  readonly username: string;
  readonly password: string;
  readonly usesTls: boolean;
}

export interface QueueSettings {
  readonly address: QueueAddress;
  /** How long Redis may be away, once it has answered. */
  readonly patienceSeconds: number;
  /** Of voxkiln. Blocks that different versions made might not match. */
  readonly version: string;
}

const SCHEME_PORT = 6379;
const FORM = "redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS";

function decoded(text: string): string | undefined {
  try {
    return decodeURIComponent(text);
  } catch {
    return undefined;
  }
}

/** Its errors repeat no part of `text`, since any part of a mistyped address may be the password. */
export function parseAddress(operation: string, text: string): QueueAddress {
  function refuse(problem: string): never {
    const escapes = "In a password, write / ? # % as %2F %3F %23 %25.";
    throw new QueueError(operation, `the queue's address ${problem}. It must be ${FORM}. ${escapes}`);
  }
  if (!/^rediss?:\/\//i.test(text)) refuse("does not start with redis://");
  if (!URL.canParse(text)) refuse("has no valid host and port");
  const url = new URL(text);
  const host = url.hostname.replace(/^\[(.*)\]$/, "$1");
  if (!/^[\w.:-]+$/.test(host) || url.port === "0") refuse("has no valid host and port");
  if (!/^(\/\d{0,9})?$/.test(url.pathname + url.search + url.hash)) refuse("has more after its host than a database");
  const [username, password] = [decoded(url.username), decoded(url.password)];
  if (username === undefined || password === undefined) refuse("has a % that starts no escape");
  if (username && !password) refuse("has a user without a password");
  const [port, db] = [Number(url.port || SCHEME_PORT), Number(url.pathname.slice(1))];
  return { host, port, db, username, password, usesTls: url.protocol === "rediss:" };
}

/** All of it that may be shown. */
export function describeAddress({ host, port }: QueueAddress): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}
