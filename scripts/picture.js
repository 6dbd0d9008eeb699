// Makes docs/images/demo.png: the viewer on the result of `voxkiln demo`. It needs a build, and Chromium.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { Rig, ROOT, withoutBrowser } from "../test/browser/support.js";
import { Viewer } from "../test/browser/viewer-driver.js";

if (withoutBrowser) throw new Error(withoutBrowser);
const rig = new Rig();
try {
  const result = join(rig.folder, "demo");
  execFileSync(process.execPath, [join(ROOT, "dist", "cli", "main.js"), "demo", "--device", "cpu", "-o", result]);
  const prepare = (page) => page.setViewportSize({ width: 1280, height: 760 });
  const viewer = await Viewer.open({ after() {} }, rig, result, { prepare });
  await viewer.page.getByRole("row").nth(7).click();
  await viewer.settle();
  await viewer.page.screenshot({ path: join(ROOT, "docs", "images", "demo.png") });
} finally {
  await rig.close();
}
