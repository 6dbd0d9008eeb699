/** Whole numbers keep all their digits. */
export function formatNumber(value: number | bigint, digits = 6): string {
  if (typeof value === "bigint" || Number.isInteger(value)) return String(value);
  return String(Math.abs(value) >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}
