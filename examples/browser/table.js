/** Saves columns as a CSV file. They hold only numbers, under voxkiln's own names, so nothing needs quoting. */
export function downloadTable(table, fileName) {
  const columns = Object.values(table);
  const rows = Array.from(table.label, (_, row) => columns.map((column) => column[row]));
  const lines = [Object.keys(table), ...rows].map((cells) => `${cells.join(",")}\n`);
  const url = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href: url, download: fileName }).click();
  // Some browsers begin to read it only after the user has confirmed.
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
