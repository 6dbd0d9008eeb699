/** Which of the sizes that stand out is that of the objects. */
import { type Band, STEP } from "./scales.js";

/** A peak at a smaller size wins if it has this share of the highest, and the scores fall to this share of it after it. */
const RIVAL = 0.6;
/** Noise alone stays well below the first lopsidedness, and texture and uneven backgrounds below the second. */
const LOPSIDEDNESS = { ofAnything: 0.1, ofBlobs: 0.5 };
/** Shot noise is lopsided too, and has its peak in the first band. */
const FIRST_BAND_WEIGHT = 0.1;
/** A blob in one of these last bands is a third as wide as the image, or more. */
const BACKDROP_BANDS = 2;

export interface Scale {
  readonly sigma: number;
  /** Whether this is surely more than noise. */
  readonly isClear: boolean;
}

/** From -1 for dark blobs alone to 1 for bright ones. */
const lopsidednessOf = ({ bright, dark }: Band): number => (bright - dark) / (bright + dark) || 0;

function peaksOf(scores: readonly number[]): number[] {
  const isPeak = (score: number, place: number): boolean =>
    score > 0 && score >= (scores[place - 1] ?? 0) && score >= (scores[place + 1] ?? 0);
  return [...scores.keys()].filter((place) => isPeak(scores[place], place));
}

function strongestPeak(scores: readonly number[], weights: readonly number[]): number | undefined {
  const peaks = peaksOf(scores);
  const strengths = scores.map((score, place) => score * weights[place]);
  const [top] = peaks.toSorted((a, b) => strengths[b] - strengths[a]);
  const standsAlone = (place: number): boolean =>
    strengths[place] >= RIVAL * strengths[top] && Math.min(...scores.slice(place, top)) < RIVAL * scores[place];
  return peaks.find(standsAlone) ?? top;
}

/**
 * Sparse spots weigh next to nothing beside a vignette or the cell that they lie in. They show as a peak of blobs whose
 * lopsidedness has died away before the size of that `backdrop`, which the texture of one large object does not do.
 */
function peakBefore(backdrop: number, skews: readonly number[], lopsidedness: readonly number[]): number | undefined {
  const [own, isVast] = [lopsidedness[backdrop], backdrop >= skews.length - BACKDROP_BANDS];
  if (own >= LOPSIDEDNESS.ofBlobs && !isVast) return undefined;
  return peaksOf(skews).find((place) => {
    // Noise thins out the lopsidedness of the smaller bands, and the backdrop that of the larger ones.
    const near = Math.max(...lopsidedness.slice(Math.max(place - 1, 0), place + 2));
    return near >= LOPSIDEDNESS.ofBlobs && Math.min(...lopsidedness.slice(place, backdrop + 1)) < near / 2;
  });
}

/** At the top of a parabola through three scores. */
function sigmaAt(place: number, scores: readonly number[], bands: readonly Band[]): number {
  const [before, own, after] = [-1, 0, 1].map((step) => scores[place + step]);
  return bands[place].sigma * STEP ** ((before - after) / (2 * (before - 2 * own + after)) || 0);
}

/** Undefined if the volume is too small to tell, or all one value. */
export function bestScale(bands: readonly Band[]): Scale | undefined {
  // Without the division, a few large blobs would outweigh many small ones.
  const skews = bands.map(({ sigma, bright, dark }) => (bright - dark) / sigma);
  const lopsidedness = bands.map(lopsidednessOf);
  // In a crowd the dark gaps stand out more than the objects do, and are left out.
  const isCrowded = -Math.min(...skews) > Math.max(...skews.slice(0, -BACKDROP_BANDS), 0);
  const scores = isCrowded ? bands.map(({ sigma, bright }) => bright / Math.sqrt(sigma)) : skews;
  // The texture within objects has a peak of its own, but a less lopsided one.
  const weights = lopsidedness.map((own, place) => (isCrowded ? 1 : own ** 2 * (place === 0 ? FIRST_BAND_WEIGHT : 1)));
  const place = strongestPeak(scores, weights);
  if (place === undefined) return undefined;

  const smaller = peakBefore(place, skews, lopsidedness);
  if (smaller !== undefined) return { sigma: sigmaAt(smaller, skews, bands), isClear: true };
  const evidence = isCrowded ? -Math.min(...lopsidedness) : lopsidedness[place];
  return { sigma: sigmaAt(place, scores, bands), isClear: evidence > LOPSIDEDNESS.ofAnything };
}
