package raftlab

import (
	"fmt"
	"slices"
	"strings"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
)

// explainAnswer says how a node answered a request, and why. The answer is the library's own; the reason is
// read from the node's state, and from its disk, which does not have this step's changes yet.
func (l *Lab) explainAnswer(n *node, request *pb.Message, sent []*pb.Message) (answer *pb.Message, _ decision) {
	if i := slices.IndexFunc(sent, func(m *pb.Message) bool { return raft.IsResponseMsg(m.GetType()) }); i >= 0 {
		answer = sent[i]
	}
	from, what := name(request.GetFrom()), kinds[request.GetType()]
	isVote := request.GetType() == pb.MsgVote || request.GetType() == pb.MsgPreVote
	verb, why := "refuses", ""
	switch {
	case !isVote && !fromLeader(request):
		return answer, decision{}
	case request.GetTerm() < n.seen.GetTerm():
		why = fmt.Sprintf("that is for term %d, and %s is in term %d", request.GetTerm(), n, n.seen.GetTerm())
	case isVote && answer == nil && n.leads():
		verb, why = "ignores", "it is the leader, and has not lost its majority (CheckQuorum)"
	case isVote && answer == nil:
		verb, why = "ignores", fmt.Sprintf("it has heard from leader %s within %d ticks (CheckQuorum)", name(n.seen.Lead), electionTicks)
	case isVote && answer.GetReject():
		why = whyNoVote(n, request)
	case isVote:
		if verb, why = "votes", whyVote(n, request); request.GetType() == pb.MsgPreVote {
			verb = "would vote"
		}
		l.note(n, "%s for %s in term %d", verb, from, request.GetTerm()).Why = why
		return answer, decision{why: why}
	case answer.GetReject():
		why = fmt.Sprintf("it comes after entry %d of term %d, but %s", request.GetIndex(), request.GetLogTerm(), whyNoMatch(n, request))
	default:
		return answer, decision{}
	}
	l.note(n, "%s %s's %s: %s", verb, from, what, why).Refused = true
	return answer, decision{refused: true, why: why}
}

// A decision is what an answer means. The library's own flag is not set in its answer to a deposed leader.
type decision struct {
	refused bool
	why     string
}

func whyVote(n *node, request *pb.Message) string {
	from, free := name(request.GetFrom()), fmt.Sprintf("it had not voted in term %d", request.GetTerm())
	if saved, _, _ := n.disk.InitialState(); saved.GetTerm() == request.GetTerm() && saved.GetVote() == request.GetFrom() {
		free = fmt.Sprintf("it had already voted for %s in term %d", from, request.GetTerm())
	}
	return fmt.Sprintf("%s, and %s's log (%s) is not behind its own (%s)",
		free, from, logEnd(request.GetIndex(), request.GetLogTerm()), logEnd(n.lastIndex(), n.termAt(n.lastIndex())))
}

func whyNoVote(n *node, request *pb.Message) string {
	index, term := n.lastIndex(), n.termAt(n.lastIndex())
	switch {
	case request.GetLogTerm() < term || request.GetLogTerm() == term && request.GetIndex() < index:
		return fmt.Sprintf("%s's log (%s) is behind its own (%s)", name(request.GetFrom()), logEnd(request.GetIndex(), request.GetLogTerm()), logEnd(index, term))
	case n.seen.GetVote() == n.id:
		return fmt.Sprintf("it has voted for itself in term %d", n.seen.GetTerm())
	case n.seen.GetVote() != raft.None:
		return fmt.Sprintf("it has voted for %s in term %d", name(n.seen.GetVote()), n.seen.GetTerm())
	}
	return fmt.Sprintf("%s already leads term %d", name(n.seen.Lead), n.seen.GetTerm())
}

func whyNoMatch(n *node, request *pb.Message) string {
	if request.GetIndex() > n.lastIndex() {
		return fmt.Sprintf("%s has no entry %d", n, request.GetIndex())
	}
	return fmt.Sprintf("%s's entry %d is of term %d", n, request.GetIndex(), n.termAt(request.GetIndex()))
}

// explainRole says how a node's role, term or leader has changed, if it has.
func (l *Lab) explainRole(n *node, before raft.BasicStatus, cause *pb.Message) {
	now := n.seen
	newTerm := now.GetTerm() != before.GetTerm()
	switch {
	case now.RaftState == raft.StateLeader && before.RaftState != raft.StateLeader:
		l.note(n, "has a majority, and leads term %d", now.GetTerm())
	case now.RaftState == raft.StateCandidate && newTerm:
		l.note(n, "stands for election in term %d, and votes for itself", now.GetTerm())
	case now.RaftState != raft.StateFollower:
	case before.RaftState == raft.StateLeader && newTerm:
		l.note(n, "steps down: %s is in term %d", name(cause.GetFrom()), now.GetTerm())
	case before.RaftState == raft.StateLeader && !slices.Contains(n.voters, n.id):
		l.note(n, "steps down: it is no longer a member")
	case before.RaftState == raft.StateLeader:
		l.note(n, "steps down: it has not heard from a majority in %d ticks (CheckQuorum)", electionTicks)
	case before.RaftState == raft.StateFollower || now.Lead != raft.None:
	case newTerm:
		l.note(n, "gives up its campaign: %s is in term %d", name(cause.GetFrom()), now.GetTerm())
	default:
		l.note(n, "gives up its campaign: too many have refused")
	}
	if now.RaftState == raft.StateFollower && now.Lead != raft.None && (newTerm || now.Lead != before.Lead) {
		l.note(n, "follows %s in term %d", name(now.Lead), now.GetTerm())
	}
}

var kinds = map[pb.MessageType]string{
	pb.MsgPreVote: "pre-vote request", pb.MsgPreVoteResp: "pre-vote",
	pb.MsgVote: "vote request", pb.MsgVoteResp: "vote",
	pb.MsgApp: "append", pb.MsgAppResp: "append",
	pb.MsgHeartbeat: "heartbeat", pb.MsgHeartbeatResp: "heartbeat answered",
	pb.MsgReadIndex: "read request", pb.MsgReadIndexResp: "read confirmed",
	pb.MsgSnap: "snapshot", pb.MsgProp: "proposal",
}

func describe(m parcel) string {
	kind := kinds[m.GetType()]
	if m.refused {
		return fmt.Sprintf("%s refused, term %d", kind, m.GetTerm())
	}
	switch m.GetType() {
	case pb.MsgPreVote, pb.MsgVote:
		return fmt.Sprintf("%s, term %d, log %s", kind, m.GetTerm(), logEnd(m.GetIndex(), m.GetLogTerm()))
	case pb.MsgPreVoteResp, pb.MsgVoteResp:
		return fmt.Sprintf("%s granted, term %d", kind, m.GetTerm())
	case pb.MsgApp:
		return fmt.Sprintf("append %s, term %d, commit %d", span(m.GetEntries()), m.GetTerm(), m.GetCommit())
	case pb.MsgAppResp:
		return fmt.Sprintf("holds the leader's log up to entry %d, term %d", m.GetIndex(), m.GetTerm())
	case pb.MsgSnap:
		return fmt.Sprintf("snapshot up to entry %d, term %d", m.GetSnapshot().GetMetadata().GetIndex(), m.GetTerm())
	case pb.MsgProp:
		return "proposal of " + content(m.GetEntries()[0])
	case pb.MsgReadIndex:
		return kind
	}
	return fmt.Sprintf("%s, term %d", kind, m.GetTerm())
}

func logEnd(index, term uint64) string {
	if index == 0 {
		return "empty"
	}
	return fmt.Sprintf("up to entry %d of term %d", index, term)
}

// span names a run of entries, with the words in them if they are few.
func span(entries []*pb.Entry) string {
	if len(entries) == 0 {
		return "nothing"
	}
	text := fmt.Sprintf("entry %d", entries[0].GetIndex())
	if len(entries) > 1 {
		text = fmt.Sprintf("entries %d-%d", entries[0].GetIndex(), entries[len(entries)-1].GetIndex())
	}
	var words []string
	for _, e := range entries {
		if word := content(e); word != "" {
			words = append(words, word)
		}
	}
	if len(words) == 0 || len(words) > 5 {
		return text
	}
	return text + " (" + strings.Join(words, ", ") + ")"
}

func content(e *pb.Entry) string {
	switch change := changeIn(e); {
	case change == nil:
		return string(e.GetData())
	case change.GetType() == pb.ConfChangeAddNode:
		return "+" + name(change.GetNodeId())
	default:
		return "-" + name(change.GetNodeId())
	}
}

func name(id uint64) string {
	if id == raft.None {
		return ""
	}
	return fmt.Sprintf("n%d", id)
}

func names(ids []uint64) []string {
	all := []string{}
	for _, id := range ids {
		all = append(all, name(id))
	}
	return all
}
