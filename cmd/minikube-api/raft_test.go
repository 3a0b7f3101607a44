package main

import "testing"

func TestRaft(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.save("elect", "timeout n5\nsettle\n")
	s.expect("raft elect --nodes 5 --session saved", 0, "> settle\n", "n5 has a majority")
	s.expect("raft --session saved -e back;messages", 0, "before: settle", "pre-vote request")
	s.expect("raft elect", 1, `elect: line 1: there is no node "n5"`)
	s.expect("raft --nodes 10", 1, "1 to 9 nodes")

	s.save("forget", "start 1; timeout n1; propose a; wipe n1; timeout n1; propose b\n")
	s.expect("raft forget", 1, "SAFETY BROKEN")
}
