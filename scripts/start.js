// `npm start` runs the demo; `npm start -- COMMAND ...` runs any other command.
if (process.argv.length === 2) process.argv.push("demo");
// npm moves to the package's root, but the paths that the user typed are relative to where they stood.
if (process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);
await import("../dist/cli/main.js");
