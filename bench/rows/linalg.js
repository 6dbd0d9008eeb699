import { add, multiply, swapaxes } from "voxkiln";
import { cholesky, eigh, inv, matmul, qr, solve, svd } from "voxkiln/linalg";
import { isEighOf, isNear, isQrOf, isSvdOf } from "../checks/matrices.js";
import { withPeer } from "../compare.js";
import { driverOnly } from "../driver-only.js";
import { copyToHost } from "../host.js";
import { input } from "../inputs/store.js";
import { javascriptPeer } from "../peer/javascript.js";

const MILLION = 1e6;
/** The speed-up that amounts to 5% more time. */
const LEVEL = 0.952;
const CHECKS = new Map([
  [svd, isSvdOf],
  [eigh, isEighOf],
  [qr, isQrOf],
]);

/** The multiply-adds of LAPACK's methods for a real matrix, in cubes of its side. For `eigh` and `svd`, only the reflectors'. */
const CUBES = { matmul: 1, solve: 4 / 3, inv: 1, cholesky: 1 / 6, qr: 4 / 3, eigh: 5 / 3, svd: 10 / 3 };

const normal = (scope, shape) => scope.random(1).normal(shape);
const otherNormal = (scope, shape) => scope.random(2).normal(shape);
const complexNormal = (scope, shape) =>
  add(normal(scope, shape), multiply(otherNormal(scope, shape), { re: 0, im: 1 }));

function symmetric(scope, shape) {
  const half = normal(scope, shape);
  return add(half, swapaxes(half, -1, -2));
}

/** Well conditioned, so that two sound methods agree in single precision. */
function definite(scope, shape) {
  return add(symmetric(scope, shape), multiply(scope.eye(shape.at(-1)), 10 + 4 * Math.sqrt(shape.at(-1))));
}

/** `makers` give the arguments, all of one shape. */
function row(operation, name, makers, shape, { target, withTorch = false, peer } = {}) {
  return {
    name: `linalg, ${operation.name} ${name}`,
    inputs: Object.fromEntries(makers.map((make, place) => ["ab"[place], input(make, shape)])),
    async run(bench, args) {
      const work = () => operation(...Object.values(args));
      const ours = await bench.stopwatch.measure(work);
      const check = CHECKS.get(operation)?.(await copyToHost(args.a)) ?? isNear;
      const task = operation.name + (withTorch ? ", or PyTorch" : "");
      const multiplyAdds = CUBES[operation.name] * args.a.size * shape.at(-1) * (args.a.dtype === "complex64" ? 4 : 1);
      const comparison = { task, args, check, target, multiplyAdds };
      return await withPeer({ peer: bench.peer && (peer ?? bench.peer) }, ours, comparison);
    },
  };
}

const square = (operation, side, makers, options) => row(operation, `${side}^2`, makers, [side, side], options);

function factorRows(side, svdTarget) {
  return [
    square(solve, side, [definite, otherNormal]),
    square(cholesky, side, [definite]),
    square(qr, side, [normal]),
    square(eigh, side, [symmetric]),
    square(svd, side, [normal], { target: svdTarget }),
  ];
}

function tinyRows({ isGpu, pick }) {
  const options = { withTorch: isGpu, target: pick({ cuda: 3 }) };
  return [
    row(inv, "of a million 3x3", [definite], [MILLION, 3, 3], options),
    row(eigh, "of a million 3x3", [symmetric], [MILLION, 3, 3], options),
  ];
}

export function linalgRows(plan) {
  const factors = [normal, otherNormal];
  const rows = {
    cpu: [
      row(matmul, "1024^2, beside JavaScript", factors, [1024, 1024], { peer: javascriptPeer, target: 2 }),
      square(matmul, 1024, factors),
      ...factorRows(512, 0.2),
    ],
    webgpu: [square(matmul, 4096, factors), ...factorRows(2048)],
    cuda: [
      square(matmul, 8192, factors, { target: LEVEL }),
      row(matmul, "256 x 512^2, complex", [complexNormal, complexNormal], [256, 512, 512], { target: LEVEL }),
      ...factorRows(2048),
      ...[square(matmul, 4096, factors, { target: 0.6 }), ...factorRows(2048, 0.2)].map(driverOnly),
      row(svd, "6400^2, complex", [complexNormal], [6400, 6400], { withTorch: true, target: 1.5 }),
      square(svd, 10_000, [normal], { withTorch: true, target: 1.5 }),
    ],
  };
  return [...tinyRows(plan), ...plan.pick(rows)];
}
