/**
 * Tests run in hundreds of short processes, in which Node 20 spends a third of its time optimising JavaScript that is
 * about to end. With this it waits twenty times as long before it does. The flag is particular to that version.
 */
export const V8_FLAGS = process.versions.node.startsWith("20.") ? ["--interrupt-budget=1300000"] : [];
