import { ball, erosion, maximumFilter, medianFilter } from "voxkiln/image";
import { isEqual } from "../checks/arrays.js";
import { withPeer } from "../compare.js";
import { figure } from "../figures.js";
import { blurredNoise } from "../inputs/noise.js";
import { input } from "../inputs/store.js";

const SHORT_BOX = 15;
const LONG_BOX = 101;
const BALL_RADIUS = 3;

/** `addFigure(bench, ours, image)` gives one more figure for the row. */
function filterRow({ cube }, { name, filter, task, args, target, addFigure }) {
  return {
    name,
    inputs: { image: input(blurredNoise, cube) },
    async run(bench, { image }) {
      const ours = await bench.stopwatch.measure(() => filter(image));
      const more = addFigure ? [await addFigure(bench, ours, image)] : [];
      const row = await withPeer(bench, ours, { task, args: { image, ...args }, check: isEqual, target });
      return { ...row, figures: [...more, ...row.figures] };
    },
  };
}

const ofBox = (task, filter, size) => ({
  name: `${task} ${size}^3`,
  filter: (image) => filter(image, { size }),
  task,
  args: { size },
});

async function costAgainstShortBox({ stopwatch }, ours, image) {
  const short = await stopwatch.time(() => maximumFilter(image, { size: SHORT_BOX }));
  return figure(ours.timing.median / short.timing.median, `x the cost of ${SHORT_BOX}^3`, { atMost: 2 });
}

export function rankRows(plan) {
  const footprint = ball(BALL_RADIUS);
  return [
    { ...ofBox("median", medianFilter, 3), target: plan.pick({ cpu: 15, cuda: 3 }) },
    { ...ofBox("maximum", maximumFilter, SHORT_BOX), target: plan.pick({ cpu: 4, cuda: 4 }) },
    { ...ofBox("maximum", maximumFilter, LONG_BOX), addFigure: costAgainstShortBox },
    {
      name: `erosion, ball of radius ${BALL_RADIUS}`,
      filter: (image) => erosion(image, { footprint }),
      task: "erosion_by_ball",
      args: { radius: BALL_RADIUS },
    },
  ].map((row) => filterRow(plan, row));
}
