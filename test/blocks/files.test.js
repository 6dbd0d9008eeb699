import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { label, mapBlocks, maximumFilter, openVolume, readVolume, writeVolume } from "voxkiln/blocks";
import * as images from "voxkiln/image";
import { readImage, writeImage } from "voxkiln/io";
import { assertArraysEqual } from "../support/assertions.js";
import { onEveryDevice } from "../support/devices.js";
import { uniformNoise } from "../support/generators.js";
import { download } from "../support/host-arrays.js";
import { temporaryFolder } from "../support/temporary-folder.js";

const CALIBRATION = { spacing: [2, 0.5, 0.5], unit: "mm" };
const IMAGE = { ...uniformNoise([21, 70, 300], { seed: 1, dtype: "uint16", low: 0, high: 9000 }), ...CALIBRATION };

onEveryDevice("volumes in files", (register) => {
  const test = (name, body) => register(name, { large: true }, body);

  test("are filtered from each format into the next", async (device, t) => {
    const folder = temporaryFolder(t);
    const wanted = await download(images.maximumFilter(device.array(IMAGE), { size: 3 }));
    const names = ["a.tif", "a.ome.zarr", "a.nii", "a.tif"];
    for (const [place, name] of names.slice(1).entries()) {
      const [from, to] = [join(folder, names[place]), join(folder, `filtered-${name}`)];
      await writeImage(from, IMAGE);
      const volume = await openVolume(from);
      await writeVolume(to, maximumFilter(volume, { size: 3 }), { device, blockShape: [8, 33, 170] });
      await volume.close();
      const found = await readImage(to);
      assertArraysEqual(found, wanted);
      assert.deepEqual(found.spacing, CALIBRATION.spacing);
      assert.match(found.unit, /^(mm|millimeter)$/);
    }
  });

  test("may be raw, and give a region alone", async (device, t) => {
    const path = join(temporaryFolder(t), "a.raw");
    writeFileSync(path, IMAGE.data);
    const volume = await openVolume(path, { raw: { shape: IMAGE.shape, dtype: "uint16" } });
    const region = { z: [3, 12], x: [160, 200] };
    assertArraysEqual(
      await readVolume(maximumFilter(volume, { size: 3 }), { device, blockShape: [8, 33, 170], region }),
      await download(images.maximumFilter(device.array(IMAGE), { size: 3 }).slice("3:12", ":", "160:200")),
    );
    await volume.close();
  });

  test("say so if they are read after they were closed", async (device, t) => {
    const path = join(temporaryFolder(t), "a.tif");
    await writeImage(path, IMAGE);
    const volume = await openVolume(path);
    await volume.close();
    for (const each of [volume, maximumFilter(volume, { size: 3 })])
      await assert.rejects(readVolume(each, { device }), /has been closed/);
  });

  test("of labels are deleted when they are closed", async (device, t) => {
    const [folder, usual] = [temporaryFolder(t), tmpdir()];
    const variable = process.platform === "win32" ? "TEMP" : "TMPDIR";
    process.env[variable] = folder;
    const { labels } = await label(await openVolume({ data: Uint8Array.of(1, 0, 1), shape: [1, 3] }), {
      device,
    }).finally(() => {
      process.env[variable] = usual;
    });
    assert.equal(readdirSync(folder).length, 1);
    await labels.close();
    assert.deepEqual(readdirSync(folder), []);
  });

  test("are not left half written", async (device, t) => {
    const folder = temporaryFolder(t);
    const failing = mapBlocks(await openVolume(IMAGE), (block, { start }) => {
      if (start[0] > 0) throw new Error("no further");
      return block;
    });
    for (const name of ["a.tif", "a.ome.zarr"])
      await assert.rejects(
        writeVolume(join(folder, name), failing, { device, blockShape: [8, 70, 300] }),
        /no further/,
      );
    assert.deepEqual(readdirSync(folder), []);
  });
});
