import type { Device } from "../../array/device.js";
import { countUp, gather } from "../../array/index-lists.js";
import { sortBy } from "../../array/order/radix.js";
import type { TypedArray } from "../../dtype.js";

const WORD = 2 ** 31;

/** The places of whole numbers in their ascending order, or with `heights` first in the descending order of those. */
export async function orderOf(device: Device, keys: Float64Array, heights?: TypedArray): Promise<Int32Array> {
  using scope = device.scope();
  // Not every device has float64.
  const [lows, highs] = [new Int32Array(keys.length), new Int32Array(keys.length)];
  for (let place = 0; place < keys.length; place++) {
    highs[place] = Math.floor(keys[place] / WORD);
    lows[place] = keys[place] - highs[place] * WORD;
  }
  let order = countUp(scope, 0, keys.length);
  for (const column of [lows, highs, heights]) {
    if (column?.length) order = sortBy(gather(scope.array(column), order), order, { descending: column === heights });
  }
  return await order.read();
}

/** The values at some places, in their order. A loop is several times as fast as `map`. */
export function picked<Values extends Float32Array | Float64Array>(values: Values, places: Int32Array): Values {
  const result = new (values.constructor as new (length: number) => Values)(places.length);
  for (let item = 0; item < places.length; item++) result[item] = values[places[item]];
  return result;
}

/** Lists of one type, end to end. Empty ones may be of any. */
export function joined<Values extends TypedArray>(lists: readonly Values[]): Values {
  const filled = lists.filter(({ length }) => length > 0);
  const List = ((filled[0] ?? lists[0])?.constructor ?? Float64Array) as new (length: number) => Values;
  const all = new List(filled.reduce((sum, { length }) => sum + length, 0));
  let place = 0;
  for (const list of filled) {
    all.set(list as never, place);
    place += list.length;
  }
  return all;
}
