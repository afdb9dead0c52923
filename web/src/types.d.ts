// What src/present/page/ writes. `Report` and `Counters` are the JSON of those commands.

interface Site {
  location?: string;
  type?: string;
  function?: string;
  live_bytes?: number;
  allocated_bytes?: number;
  survived_bytes?: number;
  promoted_bytes?: number;
}

interface LongPause {
  name: string;
  time_ns: number;
  duration_ns: number;
  thread: number;
  file?: string;
  phases_ns?: Record<string, number>;
  sites?: Site[];
}

interface WorstWindow {
  window_ns: number;
  utilisation: number;
  time_ns: number;
  file?: string;
}

interface Report {
  format: string;
  program?: string;
  pid?: number;
  duration_ns?: number;
  estimated?: boolean;
  warnings?: string[];
  notes?: string[];
  findings?: { rule: string; title: string; evidence: string[]; next_step: string }[];
  traces?: {
    file: string;
    program?: string;
    pid?: number;
    duration_ns?: number;
    pauses?: number;
    max_pause_ns?: number;
    collector_share?: number;
    peak_bytes?: number;
  }[];
  recording?: { kinds_off?: string[]; pauses_from_ns?: number };
  pauses?: {
    count: number;
    total_ns: number;
    p50_ns?: number;
    p90_ns?: number;
    p99_ns?: number;
    p999_ns?: number;
    max_ns?: number;
    exact?: boolean;
    longest?: LongPause[];
  };
  collector_share?: number;
  mmu?: WorstWindow[];
  phase_tree?: {
    name: string;
    depth: number;
    count?: number;
    total_ns?: number;
    self_ns?: number;
    max_ns?: number;
  }[];
  collections?: number;
  collection_groups?: { reason?: string; generation?: number; count: number }[];
  max_heap_bytes?: number;
  max_live_bytes?: number;
  allocations?: number;
  allocated_bytes?: number;
  allocated_bytes_per_second?: number;
  copied_bytes?: number;
  peak_bytes?: number;
  top_surviving_sites?: Site[];
  alloc_buckets?: Record<string, number>;
  counters?: Record<
    string,
    { sum: number; count?: number; min?: number; max?: number; last?: number }
  >;
  events: number;
  event_counts: Record<string, number>;
}

interface Counter {
  name: string;
  description?: string;
  group?: string;
  sum?: number;
  count?: number;
  average?: number;
  share?: number;
  admin_words?: number;
  goods_words?: number;
  slop_words?: number;
  bins?: { from: number; to?: number; count: number }[];
}

interface Counters {
  warnings?: string[];
  counters?: Counter[];
  classes?: Counter[];
  code_objects?: {
    function: string;
    location: string;
    entries?: number;
    allocated_bytes?: number;
    instance_bytes?: number;
  }[];
  code_object_count: number;
  over_time?: { name: string; group?: string; points: { time_ns: number; sum: number }[] }[];
}

// A name is an index into `names`, or null. A list that is "flat" repeats the members given.

interface WrittenTrack {
  name: string;
  description?: string;
  unit: "bytes" | "ns" | "number";
  steps: number[]; // each point's time, less that of the one before
  values: number[];
}

interface WrittenTimeline {
  threads: [id: number, name: number | null][];
  nodes: [name: number | null, parent: number, concurrent: number][];
  pauses: [
    thread: number,
    node: number,
    begin: number,
    length: number,
    collection: number,
    inner: number[], // flat: node, time since the pause began, length
    rest: number[], // flat: node, count, total length
    readings: number[], // flat: name, samples or 0 for a counter, sum, last
    survivors: number[], // flat: name, its function, bytes, bytes promoted
  ][];
  collections: [
    number: number,
    time: number,
    reason: number | null,
    ...figures: (number | null)[],
  ][];
  spans: number[]; // flat: thread, node, begin, length
  sizes: WrittenTrack[];
  gauges: WrittenTrack[];
  windows: [width: number, start: number, paused: number][];
  slice_ns: number;
  slices: number[]; // flat: time recorded, time paused
  marks: [time: number, name: number][];
  thinned: { pauses: boolean; phases: boolean; tracks: boolean; marks: boolean };
  always_kept: number;
  survivor_pauses: number;
}

// Flat: a leaf's index less that of the one before, and its figure.
type Cells = number[];

interface Moment {
  time_ns?: number;
  label?: string;
  live_bytes: number;
  number?: number;
  peak?: boolean;
  changes: Cells; // since the moment before
}

interface WrittenForest {
  places: number[]; // flat: name, its function or file
  sites: number[]; // flat, from frame 1: distance to the parent, place
  functions: number[]; // the same
  leaves: number[]; // flat: frame of `sites`, frame of `functions`, owner's place, type's place
  thinned: boolean;
  has_stacks: boolean;
  snapshot_count?: number;
  moments?: Moment[];
  allocated?: Cells;
  survived?: Cells;
  calls?: Cells;
}

interface PageData {
  files: string[];
  report: Report;
  counters: Counters;
  sized_part?: Pick<Counter, "name" | "bins">; // stands for `alloc_buckets`, and is in words
  percentiles?: [perMille: number, length: number][];
  timeline?: WrittenTimeline;
  heap?: WrittenForest;
  held: boolean; // the snapshots count free room and dead objects too
  calls?: WrittenForest;
  names: string[];
}
