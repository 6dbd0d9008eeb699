import { type LaunchArguments, libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { clear } from "../../array/words.js";
import type { Out } from "../../compiler/language.js";
import { LINKS } from "./terrain.js";

/** Each launch shortens every path by this factor at least, so even a spiral takes only a few. */
const MOST_HOPS = 64;

/** Replaces each link by the end of its path, and tells `arrive(k, voxel, end, ...args)` about each voxel's end. */
export function pathFollower<Extras extends unknown[]>(
  arrive: (k: never, voxel: number, end: number, ...args: Extras) => void,
): (links: NDArray<"int32">, ...args: LaunchArguments<Extras>) => Promise<void> {
  const followLinks = libraryKernel(
    function followLinks(k, links: Out<"int32">, unfinished: Out<"int32">, ...args: unknown[]) {
      const [voxel] = k.index;
      let link = links[voxel];
      if (link >= 0) {
        // Other threads shorten these links meanwhile. Old or new, each leads to the same end.
        for (let hop = 0; link >= 0 && hop < k.MOST_HOPS; hop++) link = links[link];
        links[voxel] = link;
        if (link >= 0) unfinished[0] = 1;
      }
      k.arrive(voxel, link, ...args);
    },
    {
      constants: { ...LINKS, MOST_HOPS },
      helpers: { arrive: arrive as (k: never, voxel: number, end: number, ...args: unknown[]) => void },
    },
  );

  return async (links, ...args) => {
    using unfinished = links.device.allocate("watershed", [1], "int32");
    do followLinks.launch([links.size], links, clear(unfinished), ...args);
    while (await unfinished.item());
  };
}
