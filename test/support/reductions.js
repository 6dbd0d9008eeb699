// Spreading a long list into Math.min would overflow the stack.
export const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
export const greatest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);

/** Of numbers or of bigints. */
export const sum = (values) => values.reduce((total, value) => total + value);
