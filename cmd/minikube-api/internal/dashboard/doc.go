// Package dashboard shows a cluster on one page, from Raft's log to the Pods, and lets a presenter break it.
//
// It must stay live when the cluster does not, so it reads nothing through the API server:
//
//	page ──► control server ──► members    each one's own role, term and log
//	          (has the token)   mirror     /registry as one member has it: what is desired
//	                            nodes      what they really run
//	                            timeline   who did what, and because of what
//
// A member answers for its own copy without a quorum. So when the quorum is lost the desired half of the page
// stands still while the actual half goes on, which is the truth about Kubernetes too.
//
// The page is the modules in the folder page, served as they are written. It asks twice a second while it is
// visible, and its buttons call the same actions as the command line. Nothing here runs until a page is opened. What
// must outlast a reload or a hidden tab is done here: requests to a Service, a scaling that waits for a quorum, and
// the recording, from which the same page can replay a run out of one file.
//
// Its counterparts are the Kubernetes Dashboard, which begins at the API, and Raft visualisers, which end at the log.
//
// Left out: editing objects, and users. Whoever has the address is the administrator.
package dashboard
