package chaos

import (
	"fmt"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/etcd"
)

// sentences say what a step does, for an audience. $1 and $2 stand for its arguments, and $* for all of them.
var sentences = map[string]string{
	"member kill":      "Crash $*, with no warning.",
	"member start":     "Bring back $*.",
	"member pause":     "Freeze $*, as a stalled machine would.",
	"member resume":    "Wake $*.",
	"member isolate":   "Cut $* off from the other members.",
	"member heal":      "Mend the network around $*.",
	"member replace":   "Destroy the disk of $*, and bring in an empty member instead.",
	"member remove":    "Take $* out of the cluster for good.",
	"member add":       "Add an empty etcd member.",
	"member partition": "Split the network, to separate $* from the rest.",
	"member cut":       "Lose every message from $1 to $2, but not the other way.",
	"member delay":     "Make every message to and from $1 late by $2.",
	"apiserver kill":   "Crash the API server $1.",
	"apiserver start":  "Start the API server $1 again.",
	"apiserver freeze": "Freeze the cache of $1, so that its watches fall silent.",
	"apiserver resume": "Let the cache of $1 catch up.",
	"manager kill":     "Crash $1, which runs controllers.",
	"manager start":    "Bring back $1.",
	"manager freeze":   "Freeze $1, which runs controllers.",
	"manager resume":   "Wake $1.",
}

// sentence is empty for a step that only waits.
func (s Step) sentence() string {
	noun := "etcd member"
	if strings.HasPrefix(s.action, "manager") {
		noun = "controller manager"
	}
	var groups, words []string
	for i, who := range s.args {
		groups = append(groups, inWords(who, noun))
		words = append(words, fmt.Sprint("$", i+1), groups[i])
	}
	if s.action == "member partition" && len(groups) > 1 {
		return "Split the network into islands: " + strings.Join(groups, "; ") + "."
	}
	return strings.NewReplacer(append(words, "$*", inWords(s.who(), noun))...).Replace(sentences[s.action])
}

// inWords spells out a list such as leader,follower,follower.
func inWords(who, noun string) string {
	var words []string
	followers := 0
	for word := range strings.SplitSeq(who, ",") {
		switch word {
		case etcd.All:
			words = append(words, "every "+noun)
		case etcd.Leader:
			words = append(words, "the leading "+noun)
		case etcd.Follower:
			followers++
		default:
			words = append(words, word)
		}
	}
	if followers > 0 {
		words = append(words, counted(followers, "etcd follower"))
	}
	return strings.Join(words, " and ")
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}
