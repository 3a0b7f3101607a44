// What the server answers. Each type has a Go struct of the same shape.

/**
 * @typedef {{index: number, term: number, committed: boolean, summary: string}} Entry
 * @typedef {{name: string, state: string, reason?: string, role: string, term: number, commit: number, applied: number,
 *   databaseBytes: number, log?: Entry[]}} Member
 * @typedef {{from: string, to: string, cut: boolean, delayNanoseconds: number}} Link
 * @typedef {{members: Member[], leader: string, voters: number, majority: number, connected: number, quorum: boolean,
 *   tolerates: number, links: Link[], alarms: string[]}} Etcd
 *
 * @typedef {{key: string, namespace: string, name: string}} Stored
 * @typedef {Stored & {holder: string, seconds: number, left: number}} Lease
 * @typedef {Stored & {state: string, detail: string, revision: number, restarts: number, answered: number}} Pod
 * @typedef {{kind: string, wanted: number | null, ready: number, running: number, scalable: boolean, revision: number, note: string,
 *   owned: Workload[], moreOwned: number, pods: Pod[], morePods: number, key: string, namespace: string, name: string}} Workload
 * @typedef {{replicas: number, stuck: boolean, refused: boolean, why: string}} Scaling
 * @typedef {{name: string, simulated: boolean, on: boolean, stored: string, counts: Record<string, number>, pods: Pod[]}} Machine
 * @typedef {{name: string, state: string, leases: string[]}} Manager
 * @typedef {{name: string, running: boolean, stale: boolean}} APIServer
 * @typedef {{pod?: string, node?: string, error?: string}} Reply
 * @typedef {{service: Stored, answered: number, failed: number, last: Reply[]}} Traffic
 * @typedef {{time: string, lesson: Lesson | null, lab: Lab | null, run: Run | null, hasCluster: boolean, etcd: Etcd | null, revision: number,
 *   apiServers: APIServer[], managers: Manager[], leases: Lease[], workloads: Workload[], moreWorkloads: number,
 *   scalings: Record<string, Scaling>, services: Stored[], moreServices: number, traffic: Traffic | null, nodes: Machine[],
 *   running: number, crowded: boolean, waiting: Pod[], moreWaiting: number}} Overview
 * @typedef {{loaded: boolean, stored: boolean, node: string, logs: {container: string, text: string, error: string}[],
 *   events: {time: string, warning: boolean, reason: string, message: string, count: number}[]}} PodStory
 *
 * @typedef {{title: string, step: number, steps: number, prose: string, command: string, ended: boolean, failure: string,
 *   stopped: boolean}} Lesson
 * @typedef {{began: string, tookNanoseconds: number, acknowledged: number, checked: number, lost: number, columns: number[],
 *   widthNanoseconds: number, outages: {fromNanoseconds: number, tookNanoseconds: number}[]}} Tally
 * @typedef {{claim: string, counts: string, skipped: boolean, violations: string[]}} Verdict
 * @typedef {{phase: string, slowdown: number, caption: string, coming: boolean, tally: Tally | null, headline: string[] | null,
 *   verdicts: Verdict[] | null, passed: boolean}} Run
 *
 * @typedef {{number: number, time: string, kind: string, who: string, text: string, key?: string, revision?: number, cause?: number,
 *   tookNanoseconds?: number, failed?: boolean, routine?: boolean, repair?: boolean, depth?: number}} Line
 * @typedef {{lines: Line[], earlier: number}} Page
 * @typedef {{revision: number, note?: string, causes: Line[], effects: Line[], omitted: number, quietNanoseconds: number}} Chain
 * @typedef {{unix: number, writes: number, failed: number, refused: number, median: number, slowest: number}} Second
 * @typedef {{seconds: Second[], turns: Line[]}} Figures
 *
 * @typedef {{loaded: boolean, folders: {name: string, count: number}[], keys: {key: string, revision: number, deleted: boolean}[],
 *   more: number}} Listing
 * @typedef {{revision: number, writer: string, created: boolean, deleted: boolean, diff: string[] | null}} Revision
 * @typedef {{manager: string, operation: string, subresource: string, fields: string[], more: number}} Owner
 * @typedef {{revisions: Revision[], text: string[], owners: Owner[], secret: boolean, earlier: number, compacted: boolean}} Story
 *
 * @typedef {{index: number, term: number, value: string, committed: boolean}} LabEntry
 * @typedef {{name: string, role: string, term: number, vote: string, timer: number, side: number, snapshot: number,
 *   log: LabEntry[]}} LabNode
 * @typedef {{id: number, from: string, to: string, type: string, text: string, refused?: boolean, why?: string}} Message
 * @typedef {{tick: number, nodes: LabNode[], messages: Message[], events: {tick: number, text: string, refused?: boolean, why?: string}[],
 *   violations: string[], script: string[], said?: string}} Lab
 */

export {};
