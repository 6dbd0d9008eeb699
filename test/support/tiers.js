// `npm test` has to stay under five minutes on two cores. `npm test -- --all` adds what does not fit.

/** scripts/test.js sets the variable for --all. */
const RUNS_ALL = Boolean(process.env.VOXKILN_TEST_ALL);

/** A reason to skip, unless this is a run of everything. */
export const unlessAll = (reason) => (RUNS_ALL ? undefined : `${reason}; \`npm test -- --all\` runs it`);

/** The options of a test that takes seconds, where quicker ones exercise the same feature. */
export const SLOW = { skip: unlessAll("slow") };
