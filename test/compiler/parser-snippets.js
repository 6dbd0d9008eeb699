// Function bodies that a parser easily gets wrong. They are text, so that no tool tidies them.
// Not minified: terser refuses some of the escapes that tagged templates may hold.

/** One snippet per line, with backslashes as they stand. `¶` is a line break, `´` a backtick and `§` a dollar. */
const snippets = ({ raw }) =>
  raw[0]
    .trim()
    .split("\n")
    .map((line) => line.replaceAll("¶", "\n").replaceAll("´", "`").replaceAll("§", "$"));

export const SNIPPETS = {
  numbers: snippets`
[0, 1., .5, 1.e3, 1e+3, 1E-3, 1_000.0_1e1_0, 0xFe, 0XE+1, 0b1_0, 0O17, 1e999, 1..a, 1.5.a, a?.5:1]
[0n, 1_0n, 0xffn, 0b11n, 0o7n, 18446744073709551616n, { 1n: a, 0x10: b, .5: c }]
[00, 017, 010.toString(), 08, 019, 089.5, 09e1, 0.1, 0e0]`,
  strings: [
    ...snippets`
['', "'", '"', '\'', "\\", "\b\f\n\r\t\v\q", "\x41\u0041\u{41}\u{00001F600}\ud83d", "a\¶b", "//", "/*", "\😀"]
["\0", "\08", "\1", "\18", "\101", "\1011", "\377", "\400", "\8\9"]
"use strict"; 'a\x41'; ("no directive"); "nor this"
"a" + b; "no directive"`,
    '["a\\\r\nb", "a\\\rb", "a\\\u2028b", "a\u2029b"]',
  ],
  templates: [
    ...snippets`
[´´, ´§´, ´§§{a}§´, ´\§{a}\´´, ´§{a}§{b, c}´, ´'§{´"§{{ a: 1 }.a}´}//´, ´§{a}/*´, ´a\¶b\0\u{10FFFF}\\u´]
[a´\u´, a´\xg´, a´\01´, a´\8´, a´\u{110000}´, a´\u{}´, a´\u12§{b}\n´, a.b´´´´.c, new a´b´, new a´b´()]
´§{/}/}§{() => {}}§{function* () { ´§{yield}´ }}´`,
    "`a\r\nb\rc\\\r\nd\u2028`",
  ],
  "regular expressions": snippets`
[/a/, /=/, /=a/g, /[/]/, /\//, /[\]/]/, /'/, /´/, /"/gi.test(a), /[[a]--[b]]/v, /(?<n>a)\k<n>/u, /[]/, /[^]/]
a / b / c; a /= b / c; (a) / b / c; a[0] / b / c; a++ / b / c; a.return / b / c; x = {} / b / c; x = function () {} / b / c
if (a) /b/.test(c); {} /b/.test(c); function f() {} /b/.test(c); typeof /b/; return /b/
a¶/b/g`,
  names: [
    ...snippets`
var é, 变量, 𠮷, x℮ = 1, \u0061b, a\u{62}, $, _1, a·b
a.if.class.\u0069f; ({ if: 1, new() {}, null: 1, true: 2, function: 3, cl\u0061ss: 4 })
var async, of, get, set, static, let, yield, await, using; await(yield); await / yield / 1; yield * 2
constructor; toString; __proto__; hasOwnProperty: valueOf`,
    "a\u00a0=\ufeffb\u200d\u2003+\vc\u2028d",
  ],
  comments: snippets`
/**/ a /* * / */ + // b¶ c /***/ //
return /*¶*/ a
a <!-- b¶--> c¶ /* */ --> d¶ e-->f`,
  operators: snippets`
a || b && c | d ^ e & f == g < h << i + j * k ** l ** m; a ** b * c + d >> e >= f !== g & h ^ i | j && k || l
a - b - c; a ?? b ?? c; (a ?? b) || c; (-a) ** -b; ++a ** b--; a+++b; a---b; - -a; a >>> b; a in b instanceof c
a = b += c **= d >>>= e &&= f ||= g ??= h <<= i >>= j %= k ^= l |= m &= n -= o *= p
a ? b : c ? d : e = f; a ? (b) : c => d; a ? (b) => c : d; typeof void delete !~+a.b
(a); ((a), (b)); (a) + (b); (a).b; (a)(); (a)++; (a) = (b); ((a, b)), c; (a) ? (b) : (c)`,
  "members and calls": snippets`
a?.b; a?.[b]?.(c).d; (a?.b).c; (a?.b)(); a?.b.c(...d, e,); delete a?.b; a?.if
new a; new a.b(c).d; new new a()(); new (a()); new (a?.b)(); new a[b]; new new a; new.target.a; new new.target
import("a"); import("a",); import(a, { with: b },).then(c); import.meta.url`,
  patterns: snippets`
[, a, , b = 1, [c], { d }, ...e] = f; [,] = []; [a.b, (c), (d.e) = 1, ...[f]] = g; [a, , ]
({ a, b = 1, c: d, e: [f] = [], [g]: { h = { i } }, "j": k.l, ...m } = n)
const { a = b = c, d: { e } = {}, ...f } = g, [h = (i, j), ...{ length }] = k; function l({ a }, [b] = [], ...c) {}`,
  arrows: snippets`
() => {}; a => b => c; (a) => (b); (a, b,) => ({}); (...a) => 1; ({ a = 1 }, [b], c = (d, e)) => 1; a => b, c
async () => await a; async a => await a; async (a, ...b) => {}; async => async; async async => 1; async(a); async in a
async¶a => b; async¶function f() {}
a => {}¶(b)
a => {}¶[b]
a => {}¶+b
(() => {})(); a = b ? () => {} : () => {}`,
  "async functions and generators": snippets`
async function f() { await a + await -b; (await a) ** 2; await /a/; for await (a of b); for await (async of b); }
async function f() { function g(await) { await(1) } () => await; ({ [await a]: 1 }); class A { [await a]() {} } }
function* f() { yield; yield a, yield; yield* a; yield¶a; [yield, (yield)]; a ? yield : yield; yield /a/; yield yield }
function* f() { function g() { yield * 2 } for (yield; ; ) yield -1 } async function* g() { yield await a }`,
  objects: snippets`
({ get, set, async, static: 1, get: 1, get() {}, async() {}, get get() {}, set set(a) {}, get set() {}, async async() {} })
({ *a() { yield }, async *[b]() { await c }, get "d"() {}, set 1(a) {}, async get() {}, *get() {}, get¶e() {}, ...f, })`,
  classes: snippets`
class A extends (b, c) { constructor() { super(); super.a } static constructor() {} ["constructor"]() {} ; ; }
(class {}); (class extends a.b() { "constructor"() {} }); (class A extends class {} {}); (class extends {} {})
class A { a; b = 1; #c = this.#c; static d; static #e() { #c in a && a?.#c } get #f() {} static async *g() {} 1; [h] }
class A { static; get; set = 1; async; static static; static static() {} static() {} static { a } static async() {} }
class A { get¶*a() {} async¶b() {} static¶c¶get¶d() {} e¶f = 1¶#\u0067 }`,
  declarations: snippets`
var a, b = 1; let c; const d = 1; let¶e; let [f] = g; let { h } = i; let async, of
let; let = 1; let.a; let(); let in a; let instanceof a; for (let in a); for (let; ; ); let: a
if (a) let¶b = 1
{ using a = b, c = d; using of = e } using¶f; using[a]; using(a); using in a; using = 1
for (using a of b); for (using of a); for (using of of); for (using a = b; ; ); for (using of = a; ; );
async function f() { await using a = b; for (await using c of d); for (await using of of e); await using; await using¶g }
async function f() { await using in a; await using.a; await¶using¶b }`,
  statements: snippets`
; {} { ; } debugger; with (a) b; if (a) if (b) c; else d; else if (e); if (a) function f() {}
for (;;); for (a; b; c) d; for (var a = 0, b; ;); for (a in b, c); for (const [a] of b); for ({ a = 1 } of b); for (a.b of c);
for (var a = 1 in b); for (a = (b in c), [d in e]; ;); for (a ? b in c : d; ;); for (let of of of); for (var a = () => b in c);
for (async of => 1; ;); for ((async) of a); for (a = () => { b in c }; ;);
a: b: for (;;) { break a; continue b; break; continue } c: { break c } d: function f() {}
do a; while (b) c; do {} while (d); do e¶while (f)¶g; while (a) b
switch (a) {} switch (a) { case b: case c ? d : e: let f; g; default: case h: {} }
try {} catch {} try {} catch ({ a }) {} finally {} try {} finally {} throw a, b`,
  "semicolons that are left out": snippets`
a¶b¶++c¶d¶--¶e
a¶(b)¶[c]¶´d´¶.e¶+ f
return¶a
a: for (;;) { break¶a¶continue¶a }
var a¶b = 1¶;[c] = d¶if (a) b¶else c`,
};
