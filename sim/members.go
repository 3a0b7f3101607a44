package sim

import (
	"context"
	"time"

	"github.com/minikubeapi/minikube-api/internal/etcd"
	"github.com/minikubeapi/minikube-api/internal/parts"
)

// EtcdStatus is the state of the etcd cluster.
type EtcdStatus struct {
	Members []Member
	// Leader is the name of the member that leads, or empty during an election.
	Leader string
	// Quorum is whether a majority of the members is running and in touch.
	Quorum bool
	// Tolerates is how many more members may fail before the leader has no majority.
	Tolerates int
}

// Member is an etcd member's own account of itself. For one that is not running, it is the last that was heard.
type Member struct {
	// Name is etcd-1, etcd-2 and so on.
	Name string
	// State is running, paused or stopped.
	State string
	// Reason says why it stopped, or could not start, if it was not killed through this cluster.
	Reason string
	// Role is leader, follower, learner, candidate or pre-candidate, or empty for a stopped member.
	Role string
	// Term counts elections. Commit and Applied are how much of the log it knows to be committed, and has carried out.
	Term, Commit, Applied uint64
	// Endpoint is the URL at which it takes clients.
	Endpoint string
}

// withMembers calls do, unless the etcd is somebody else's.
func withMembers[Out any](c *Cluster, do func() (Out, error)) (out Out, err error) {
	if c.members == nil {
		return out, parts.ErrNoMembers
	}
	return do()
}

// EtcdStatus asks every member how it stands. It needs no quorum.
func (c *Cluster) EtcdStatus(ctx context.Context) (EtcdStatus, error) {
	full, err := withMembers(c, func() (etcd.Status, error) { return c.members.Status(ctx, 0), nil })
	status := EtcdStatus{Leader: full.Leader, Quorum: full.Quorum, Tolerates: full.Tolerates}
	for _, m := range full.Members {
		status.Members = append(status.Members, Member{
			Name: m.Name, State: m.State, Reason: m.Reason, Role: m.Role,
			Term: m.Term, Commit: m.Commit, Applied: m.Applied, Endpoint: m.Endpoint,
		})
	}
	return status, err
}

// KillMember crashes etcd members, with no handover, and returns their names.
//
// Here and in the other faults of members, who is a name such as etcd-1, or leader, follower or all, or several
// of those with commas between: "follower,follower" is two followers. Leader waits out an election. All passes
// over members that are already as asked, where to name such a member is an error. To start, resume or
// heal, a role means the member that had it when the fault came.
func (c *Cluster) KillMember(ctx context.Context, who string) ([]string, error) {
	return withMembers(c, func() ([]string, error) { return c.members.Kill(ctx, who) })
}

// StartMember brings killed members back, on their old data and addresses. They catch up in their own time.
func (c *Cluster) StartMember(ctx context.Context, who string) ([]string, error) {
	return withMembers(c, func() ([]string, error) { return c.members.Start(ctx, who) })
}

// PauseMember freezes members: their clients are kept waiting, and their peers hear nothing.
func (c *Cluster) PauseMember(ctx context.Context, who string) ([]string, error) {
	return withMembers(c, func() ([]string, error) { return c.members.Pause(ctx, who) })
}

// ResumeMember wakes paused members, which do not know that time has passed.
func (c *Cluster) ResumeMember(ctx context.Context, who string) ([]string, error) {
	return withMembers(c, func() ([]string, error) { return c.members.Resume(ctx, who) })
}

// IsolateMember cuts members off from every other member. Their clients can still reach them.
func (c *Cluster) IsolateMember(ctx context.Context, who string) ([]string, error) {
	return withMembers(c, func() ([]string, error) { return c.members.Isolate(ctx, who) })
}

// PartitionMembers lets members talk only within their group, in place of any earlier cuts. Those in no group form
// one more. It returns all of the groups.
func (c *Cluster) PartitionMembers(ctx context.Context, groups ...string) ([][]string, error) {
	return withMembers(c, func() ([][]string, error) { return c.members.Partition(ctx, groups...) })
}

// CutMembers drops the messages from some members to others, but not those the other way. It returns both groups.
func (c *Cluster) CutMembers(ctx context.Context, from, to string) ([][]string, error) {
	return withMembers(c, func() ([][]string, error) { return c.members.Cut(ctx, from, to) })
}

// DelayMember makes every message between the members and their peers late by up to a minute, in each direction.
func (c *Cluster) DelayMember(ctx context.Context, who string, delay time.Duration) ([]string, error) {
	return withMembers(c, func() ([]string, error) { return c.members.Delay(ctx, who, delay) })
}

// HealMember ends the cuts and delays to and from members. It neither starts nor resumes them.
func (c *Cluster) HealMember(ctx context.Context, who string) ([]string, error) {
	return withMembers(c, func() ([]string, error) { return c.members.Heal(ctx, who) })
}

// AddMember brings in a new member as a learner, promotes it once it has caught up, and returns its name.
func (c *Cluster) AddMember(ctx context.Context) (string, error) {
	return withMembers(c, func() (string, error) { return c.members.Add(ctx) })
}

// RemoveMember takes members out of the cluster for good, unless the rest would have no quorum.
func (c *Cluster) RemoveMember(ctx context.Context, who string) ([]string, error) {
	return withMembers(c, func() ([]string, error) { return c.members.Remove(ctx, who) })
}

// ReplaceMember removes members, and adds an empty one under each name, as for a machine whose disk is lost.
func (c *Cluster) ReplaceMember(ctx context.Context, who string) ([]string, error) {
	return withMembers(c, func() ([]string, error) { return c.members.Replace(ctx, who) })
}

// SaveSnapshot writes etcd's database to a file, for [Config.Restore] or etcdutl. It needs no quorum, and replaces
// an existing file only with a whole snapshot.
func (c *Cluster) SaveSnapshot(ctx context.Context, path string) error {
	if c.members == nil {
		return parts.ErrNoMembers
	}
	return c.members.SaveSnapshot(ctx, path)
}
