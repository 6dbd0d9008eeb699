const TIME = /\b\d+(\.\d+)? m?s\b/g;

/** A pattern for text of the manual, in which "…" stands for anything, and a time for any other. */
export function patternOf(shown) {
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const withAnyTimes = (text) => text.replace(TIME, "\0").split("\0").map(literal).join(TIME.source);
  return shown.split("…").map(withAnyTimes).join("[^]*");
}

export function isShownAs(printed, shown) {
  return new RegExp(`^${patternOf(shown)}$`).test(printed.trimEnd());
}
