// Package quiet tells when a controller that we cannot look inside has finished its work.
//
// All that shows of it is requests, so the answer is silence: nothing changes, and it asks nothing new. Two things
// would fool a plain timer. A controller that polls is never silent, so a request that repeats one made since the
// last change does not count. And a controller that waits for a processor is silent without being done, so part of
// the silence is measured in the processor time that it could have had.
//
// Kubernetes has no counterpart. Its tests poll for the state that they expect.
//
// Left out: timers. A controller that means to look again in a minute is quiet until then.
package quiet
