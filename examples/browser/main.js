import { openDevice } from "voxkiln";
import { Analysis } from "./analysis.js";
import { newestOnly } from "./newest-only.js";
import * as page from "./page.js";
import { makeSample } from "./sample.js";
import { openStack, readChannel, valueRange } from "./stack.js";
import { downloadTable } from "./table.js";

const { element } = page;
const open = () => openDevice(new URLSearchParams(location.search).get("device") || "auto");
open().then(page.showDevice, (error) => {
  page.showDevice(undefined);
  page.showError(error);
});

let analysis;
let stack;
let result;
/** Reads the stack that the user asked for last, if that is not yet done. */
let readWanted;

const update = newestOnly(
  async () => {
    page.showError(undefined);
    try {
      if (readWanted) await replaceStack();
      await analyse();
    } catch (error) {
      page.showError(error);
    }
  },
  (isBusy) => element("result").setAttribute("aria-busy", isBusy),
);

async function replaceStack() {
  const read = readWanted;
  readWanted = undefined;
  const next = await read();
  if (!next.file || next.file !== stack?.file) page.resetSlices(next);
  stack = { ...next, range: valueRange(next.image) };
  page.showStack(stack);
  setResult(undefined);
}

async function analyse() {
  analysis ??= new Analysis(await open());
  const { device } = analysis;
  try {
    setResult(await analysis.run(stack.image, page.readSettings(stack)));
  } catch (error) {
    // An earlier result would not be that of the settings shown.
    setResult(undefined);
    // The upload may be spoilt or the device lost, so the next try starts afresh.
    device.dispose();
    analysis = undefined;
    throw error;
  } finally {
    page.showMemory(device.memory());
  }
}

function setResult(next) {
  result = next;
  page.showResult(stack, result);
  page.showSlice(stack, result);
}

function load(read) {
  readWanted = read;
  update();
}

function loadFile(file) {
  if (file) load(async () => ({ name: file.name, file, channel: 0, ...(await openStack(file)) }));
}

function changeSettings() {
  page.showSettings(page.readSettings(stack));
  update();
}

element("choose").onclick = () => element("file").click();
element("file").onchange = ({ target }) => {
  loadFile(target.files[0]);
  // Or choosing the same file again would do nothing.
  target.value = "";
};
element("sample").onclick = () => load(() => ({ name: "sample", image: makeSample(), channels: 1, channel: 0 }));
element("channel").onchange = ({ target: { selectedIndex: channel } }) => {
  const { name, file, channels } = stack;
  load(async () => ({ name, file, channels, channel, image: await readChannel(file, channel) }));
};
element("sigma").oninput = changeSettings;
element("automatic").onchange = changeSettings;
element("threshold").oninput = () => {
  element("automatic").checked = false;
  changeSettings();
};
element("slice").oninput = () => page.showSlice(stack, result);
element("download").onclick = () =>
  downloadTable(result.objects, `${stack.name.replace(/(\.ome)?\.\w+$/i, "")}-objects.csv`);

document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  loadFile(event.dataTransfer.files[0]);
};
