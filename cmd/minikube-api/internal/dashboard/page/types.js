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
 * @typedef {Stored & {revision: number, image: string, wanted: number, ready: number}} ReplicaSet
 * @typedef {Stored & {wanted: number, ready: number, running: number, replicaSets: ReplicaSet[]}} Deployment
 * @typedef {Stored & {state: string, detail: string, revision: number, restarts: number}} Pod
 * @typedef {{name: string, simulated: boolean, on: boolean, stored: string, counts: Record<string, number>, pods: Pod[]}} Machine
 * @typedef {{name: string, state: string, leases: string[]}} Manager
 * @typedef {{name: string, running: boolean, stale: boolean}} APIServer
 * @typedef {{etcd: Etcd | null, revision: number, apiServers: APIServer[], managers: Manager[], leases: Lease[],
 *   deployments: Deployment[], moreDeployments: number, services: Stored[], moreServices: number, nodes: Machine[],
 *   running: number, crowded: boolean, waiting: Pod[], moreWaiting: number}} Overview
 * @typedef {{pod?: string, node?: string, error?: string}} Reply
 *
 * @typedef {{number: number, time: string, kind: string, who: string, text: string, key?: string, revision?: number, cause?: number,
 *   tookNanoseconds?: number, failed?: boolean, routine?: boolean, depth?: number}} Line
 * @typedef {{lines: Line[], earlier: number}} Page
 * @typedef {{revision: number, note?: string, causes: Line[], effects: Line[], omitted: number}} Chain
 * @typedef {{unix: number, writes: number, failed: number, refused: number, median: number, slowest: number}} Second
 * @typedef {{seconds: Second[], turns: Line[]}} Figures
 *
 * @typedef {{folders: {name: string, count: number}[], keys: {key: string, revision: number}[], more: number}} Listing
 * @typedef {{revision: number, writer: string, created: boolean, diff: string[] | null}} Revision
 * @typedef {{manager: string, operation: string, subresource: string, fields: string[], more: number}} Owner
 * @typedef {{revisions: Revision[], text: string[], owners: Owner[], secret: boolean, earlier: number, compacted: boolean}} Story
 *
 * @typedef {{index: number, term: number, value: string, committed: boolean}} LabEntry
 * @typedef {{name: string, role: string, term: number, vote: string, timer: number, side: number, snapshot: number,
 *   log: LabEntry[]}} LabNode
 * @typedef {{id: number, from: string, to: string, type: string, text: string}} Message
 * @typedef {{tick: number, nodes: LabNode[], messages: Message[], events: {tick: number, text: string}[],
 *   violations: string[], script: string[], said: string}} Lab
 */

export {};
