/** Finds the generated type of a response or message from the path that a caller writes. */

import type { Api, Json } from "./types.js";

type WithoutQuery<Path extends string> = Path extends `${infer Route}?${string}` ? Route : Path;

type SegmentMatches<Segment, Pattern> = Pattern extends `{${string}}` | Segment ? true : false;

type PathMatches<Path, Pattern> = Path extends `${infer Segment}/${infer Rest}`
  ? Pattern extends `${infer PatternSegment}/${infer PatternRest}`
    ? SegmentMatches<Segment, PatternSegment> extends true
      ? PathMatches<Rest, PatternRest>
      : false
    : false
  : Pattern extends `${string}/${string}`
    ? false
    : SegmentMatches<Path, Pattern>;

type MatchingTypes<Table, Path> = {
  [Pattern in keyof Table]: PathMatches<Path, Pattern> extends true ? Table[Pattern] : never;
}[keyof Table];

/** A path that matches no route gives `unknown`, so using its response is a type error. */
type Lookup<Table, Path> = Path extends keyof Table
  ? Table[Path]
  : [MatchingTypes<Table, Path>] extends [never]
    ? unknown
    : MatchingTypes<Table, Path>;

/** The successful response to a request. A path that is known only at run time gives `Json`. */
export type ResponseOf<Method extends string, Path extends string> = string extends Path
  ? Json
  : Lookup<Api["responses"], `${Method}/${WithoutQuery<Path>}`>;

/** The messages of a websocket. */
export type MessageOf<Path extends string> = Lookup<Api["messages"], Path>;
