import type { Panel } from "./panel.js";

/** Pixels count from the middle of the panel. */
interface Gestures {
  /** Whether dragging turns the camera. It pans otherwise, and with Shift or another button. */
  readonly turns: boolean;
  moved(): void;
  hover(pixel: [number, number] | undefined): void;
  click?(pixel: [number, number]): void;
  doubleClick?(pixel: [number, number]): void;
  /** For the wheel with Shift. */
  step?(direction: number): void;
}

/** A pointer that moved less than this has clicked. */
const SLOP_PIXELS = 4;
const ZOOM_PER_WHEEL_PIXEL = 0.002;
const PIXELS_PER_WHEEL_LINE = 33;

export function listen(panel: Panel, gestures: Gestures): void {
  const { element, camera, header } = panel;
  const pixelOf = ({ clientX, clientY }: MouseEvent): [number, number] => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [clientX - left - width / 2, clientY - top - height / 2];
  };
  let drag: { last: [number, number]; hasMoved: boolean; pans: boolean } | undefined;

  header.onpointerdown = header.ondblclick = (event: Event) => event.stopPropagation();
  element.oncontextmenu = (event) => event.preventDefault();
  element.onpointerdown = (event) => {
    if (!event.isPrimary) return;
    element.setPointerCapture(event.pointerId);
    drag = { last: pixelOf(event), hasMoved: false, pans: !gestures.turns || event.shiftKey || event.button !== 0 };
  };
  element.onpointermove = (event) => {
    const pixel = pixelOf(event);
    if (!drag || !event.isPrimary) return gestures.hover(pixel);
    const [right, down] = [pixel[0] - drag.last[0], pixel[1] - drag.last[1]];
    if (!drag.hasMoved && Math.hypot(right, down) < SLOP_PIXELS) return;
    drag = { ...drag, last: pixel, hasMoved: true };
    if (drag.pans) camera.pan(right, down);
    else camera.turn(right, down);
    gestures.moved();
  };
  element.onpointerup = (event) => {
    if (drag && !drag.hasMoved) gestures.click?.(pixelOf(event));
    drag = undefined;
  };
  element.onpointercancel = () => {
    drag = undefined;
  };
  element.onpointerleave = () => gestures.hover(undefined);
  element.ondblclick = (event) => gestures.doubleClick?.(pixelOf(event));
  element.onwheel = (event) => {
    event.preventDefault();
    // With Shift, some systems scroll sideways.
    const pixels = (event.deltaY || event.deltaX) * (event.deltaMode === 0 ? 1 : PIXELS_PER_WHEEL_LINE);
    if (event.shiftKey && gestures.step) gestures.step(Math.sign(pixels));
    else {
      camera.zoomBy(Math.exp(-ZOOM_PER_WHEEL_PIXEL * pixels), ...pixelOf(event));
      gestures.moved();
    }
    gestures.hover(pixelOf(event));
  };
}
