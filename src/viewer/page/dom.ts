/** Elements are built from nodes and strings, never from markup, so that users' text stays text. */

type Child = Node | string | false | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

export function box(className: string, ...children: Child[]): HTMLDivElement {
  return element("div", { className }, ...children);
}

export function textOf(id: string): string {
  return document.getElementById(id)?.textContent ?? "";
}

export function slider(
  ariaLabel: string,
  [min, max, step]: readonly number[],
  value: number,
  change: (value: number) => void,
): HTMLInputElement {
  const input = element("input", { type: "range", ariaLabel, min: `${min}`, max: `${max}`, step: `${step}` });
  input.valueAsNumber = value;
  input.oninput = () => change(input.valueAsNumber);
  return input;
}

export function menu<T extends string>(
  ariaLabel: string,
  choices: readonly T[],
  chosen: T,
  change: (choice: T, place: number) => void,
): HTMLSelectElement {
  const options = choices.map((choice) => element("option", { selected: choice === chosen }, choice));
  const select = element("select", { ariaLabel }, ...options);
  select.onchange = () => change(choices[select.selectedIndex], select.selectedIndex);
  return select;
}

/** A row of buttons, of which the first is pressed at the start. */
export function switcher(choices: readonly string[], change: (choice: string) => void): HTMLElement {
  const buttons = choices.map((choice, place) => element("button", { ariaPressed: `${place === 0}` }, choice));
  for (const [place, button] of buttons.entries()) {
    button.onclick = () => {
      for (const other of buttons) other.ariaPressed = `${other === button}`;
      change(choices[place]);
    };
  }
  return box("switcher", ...buttons);
}
