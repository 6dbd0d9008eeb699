/** What WGSL lacks or leaves open, as functions. A 64-bit integer is a `vec2u` with its low word first. */
const FUNCTIONS: Record<string, string> = {
  // Compilers may assume that there is no NaN, so its bits are tested.
  isNumber: "(a: f32) -> bool { return (bitcast<u32>(a) & 0x7fffffffu) <= 0x7f800000u; }",
  // GPUs multiply by the reciprocal, which is flushed to zero for a divisor above 2^126.
  divideFloats:
    "(a: f32, b: f32) -> f32 { let shrink = select(1.0, 0.25, abs(b) > 8.5e37); return (a * shrink) / (b * shrink); }",
  floatToInt32: "(a: f32) -> i32 { return select(0i, select(i32(a), 0x7fffffffi, a >= 2147483648.0), isNumber(a)); }",
  floatToUint32:
    "(a: f32) -> u32 { return select(0u, select(u32(max(a, 0.0)), 0xffffffffu, a >= 4294967296.0), isNumber(a)); }",

  add64: "(a: vec2u, b: vec2u) -> vec2u { let low = a.x + b.x; return vec2u(low, a.y + b.y + u32(low < a.x)); }",
  sub64: "(a: vec2u, b: vec2u) -> vec2u { return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }",
  negateIf64: "(a: vec2u, negates: bool) -> vec2u { return select(a, sub64(vec2u(), a), negates); }",
  isNegative64: "(a: vec2u) -> bool { return a.y >= 0x80000000u; }",
  abs64: "(a: vec2u) -> vec2u { return negateIf64(a, isNegative64(a)); }",
  mul64: `(a: vec2u, b: vec2u) -> vec2u {
    let halves = vec4u(a.x & 0xffffu, a.x >> 16u, b.x & 0xffffu, b.x >> 16u);
    let first = halves.y * halves.z + ((halves.x * halves.z) >> 16u);
    let second = halves.x * halves.w + (first & 0xffffu);
    return vec2u(a.x * b.x, halves.y * halves.w + (first >> 16u) + (second >> 16u) + a.x * b.y + a.y * b.x);
  }`,
  lessUnsigned64: "(a: vec2u, b: vec2u) -> bool { return select(a.y < b.y, a.x < b.x, a.y == b.y); }",
  lessSigned64: "(a: vec2u, b: vec2u) -> bool { return select(i32(a.y) < i32(b.y), a.x < b.x, a.y == b.y); }",
  // Shifting in two steps keeps a count of 0 from becoming one of 32.
  shiftLeft64: `(a: vec2u, count: u32) -> vec2u {
    let n = count & 31u;
    return select(vec2u(a.x << n, (a.y << n) | ((a.x >> 1u) >> (31u - n))), vec2u(0u, a.x << n), count >= 32u);
  }`,
  shiftRightUnsigned64: `(a: vec2u, count: u32) -> vec2u {
    let n = count & 31u;
    return select(vec2u((a.x >> n) | ((a.y << 1u) << (31u - n)), a.y >> n), vec2u(a.y >> n, 0u), count >= 32u);
  }`,
  shiftRightSigned64: `(a: vec2u, count: u32) -> vec2u {
    let signs = vec2u(u32(i32(a.y) >> 31u));
    return shiftRightUnsigned64(a ^ signs, count) ^ signs;
  }`,
  leadingZeros64:
    "(a: vec2u) -> u32 { return select(countLeadingZeros(a.y), 32u + countLeadingZeros(a.x), a.y == 0u); }",
  // These two give the quotient, then the remainder.
  divideUnsigned64: `(a: vec2u, b: vec2u) -> vec4u {
    if ((a.y | b.y) == 0u) { return vec4u(a.x / b.x, 0u, a.x % b.x, 0u); }
    var quotient = vec2u();
    var rest = a;
    for (var bit = i32(leadingZeros64(b)) - i32(leadingZeros64(a)); bit >= 0i; bit--) {
      let part = shiftLeft64(b, u32(bit));
      if (!lessUnsigned64(rest, part)) {
        rest = sub64(rest, part);
        quotient |= shiftLeft64(vec2u(1u, 0u), u32(bit));
      }
    }
    return vec4u(quotient, rest);
  }`,
  divideSigned64: `(a: vec2u, b: vec2u) -> vec4u {
    let both = divideUnsigned64(abs64(a), abs64(b));
    return vec4u(negateIf64(both.xy, isNegative64(a ^ b)), negateIf64(both.zw, isNegative64(a)));
  }`,
  // WGSL may round a conversion either way, so the bits are put together here, rounding to even.
  uint64ToFloat: `(a: vec2u) -> f32 {
    let zeros = leadingZeros64(a);
    let top = shiftLeft64(a, zeros & 63u);
    let kept = top.y >> 8u;
    let up = ((top.y & 0xffu) | u32(top.x != 0u) | (kept & 1u)) > 0x80u;
    return bitcast<f32>(select(((189u - zeros) << 23u) + kept + u32(up), 0u, zeros == 64u));
  }`,
  int64ToFloat:
    "(a: vec2u) -> f32 { return bitcast<f32>(bitcast<u32>(uint64ToFloat(abs64(a))) | (a.y & 0x80000000u)); }",
  floatToUint64: `(a: f32) -> vec2u {
    let bits = bitcast<u32>(a);
    let exponent = bits >> 23u;
    if (exponent < 127u || bits > 0x7f800000u) { return vec2u(); }
    if (exponent >= 191u) { return vec2u(0xffffffffu); }
    return shiftRightUnsigned64(vec2u(0u, (bits << 8u) | 0x80000000u), 190u - exponent);
  }`,
  floatToInt64: `(a: f32) -> vec2u {
    let negative = bitcast<i32>(a) < 0i;
    let size = floatToUint64(bitcast<f32>(bitcast<u32>(a) & 0x7fffffffu));
    let limit = select(vec2u(0xffffffffu, 0x7fffffffu), vec2u(0u, 0x80000000u), negative);
    return select(negateIf64(size, negative), limit, isNegative64(size));
  }`,
};

/** The definitions of the functions that some code calls, directly or not. */
export function preludeFor(code: string): string[] {
  const calledIn = (text: string): string[] => Object.keys(FUNCTIONS).filter((name) => text.includes(`${name}(`));
  const needed = new Set(calledIn(code));
  for (const name of needed) for (const callee of calledIn(FUNCTIONS[name])) needed.add(callee);
  return [...needed].map((name) => `fn ${name}${FUNCTIONS[name]}`);
}
