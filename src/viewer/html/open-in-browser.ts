import { spawn } from "node:child_process";
import { pathToFileURL } from "node:url";

/** An opener that has not failed by then is taken to be the browser itself. */
const PATIENCE_MILLISECONDS = 1500;

/** The program that opens a file for the user, if a screen is there to show it on. */
export function openerFor(platform: string, env: NodeJS.ProcessEnv): string[] | undefined {
  if (env.CI || env.NODE_TEST_CONTEXT) return undefined;
  if (platform !== "darwin" && platform !== "win32")
    return env.DISPLAY || env.WAYLAND_DISPLAY ? ["xdg-open"] : undefined;
  if (env.SSH_CONNECTION) return undefined;
  // `start` would need a shell, which gives meanings to characters of the name.
  return platform === "darwin" ? ["open"] : ["rundll32", "url.dll,FileProtocolHandler"];
}

/** `path` is absolute. Gives whether it worked, as far as one can tell. */
export async function openInBrowser(path: string): Promise<boolean> {
  const [program, ...words] = openerFor(process.platform, process.env) ?? [];
  if (!program) return false;
  const target = process.platform === "win32" ? path : pathToFileURL(path).href;
  const child = spawn(program, [...words, target], { detached: true, stdio: "ignore" });
  child.unref();
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MILLISECONDS, true);
    const settle = (worked: boolean): void => {
      clearTimeout(timer);
      resolve(worked);
    };
    child.on("error", () => settle(false)).on("exit", (code) => settle(code === 0));
  });
}
