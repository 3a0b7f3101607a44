package dashboard

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	frameInterval = 500 * time.Millisecond
	// A recording keeps its last half hour, or as much of that as fits.
	maxFrames, maxRecorded = 3600, 32 << 20
)

// A frame has the fields of an overview that differ from those of the one before.
type frame map[string]json.RawMessage

func (f frame) size() (total int) {
	for _, value := range f {
		total += len(value)
	}
	return total
}

// A recorder keeps the overviews of a run. Its frames never change once made, and the first is whole.
type recorder struct {
	mu       sync.Mutex
	frames   []frame
	size     int
	whole    frame // the last
	taken    time.Time
	standing standing // in the last
}

// Record keeps the run from now on, whether or not a page is open.
func (d *Dashboard) Record() { d.start(d.record) }

func (d *Dashboard) record(ctx context.Context) {
	for ctx.Err() == nil {
		if d.recorder.due() {
			// Cut short, it would take every member for paused.
			d.recorder.add(d.overview(context.WithoutCancel(ctx), focus{}))
		}
		select {
		case <-ctx.Done():
		case <-time.After(frameInterval):
		}
	}
}

// show answers a page. What that learns of etcd is recorded, even if it would have passed between two frames.
func (d *Dashboard) show(ctx context.Context, f focus) (overview, error) {
	shown := d.overview(ctx, f)
	if ctx.Err() == nil && d.recorder.lacks(shown) {
		whole := d.overview(context.WithoutCancel(ctx), focus{})
		whole.Etcd = shown.Etcd
		d.recorder.add(whole)
	}
	return shown, nil
}

// standing is what the page's first sentence says of etcd.
type standing struct {
	leader            string
	connected, voters int
}

func (o overview) standing() standing {
	if o.state == nil || o.Etcd == nil {
		return standing{}
	}
	return standing{o.Etcd.Leader, o.Etcd.Connected, o.Etcd.Voters}
}

func (r *recorder) lacks(o overview) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return o.standing() != r.standing
}

// due gives each frame to one of the pages that are open.
func (r *recorder) due() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	due := time.Since(r.taken) >= frameInterval
	if due {
		r.taken = time.Now()
	}
	return due
}

func (r *recorder) add(o overview) {
	var whole frame
	text, _ := json.Marshal(o.public()) // It has nothing that JSON lacks.
	_ = json.Unmarshal(text, &whole)

	r.mu.Lock()
	defer r.mu.Unlock()
	changed := maps.Clone(whole)
	maps.DeleteFunc(changed, func(name string, value json.RawMessage) bool { return bytes.Equal(value, r.whole[name]) })
	r.frames, r.size, r.whole = append(r.frames, changed), r.size+changed.size(), whole
	r.standing = o.standing()
	for len(r.frames) > maxFrames || len(r.frames) > 1 && r.size > maxRecorded {
		merged := maps.Clone(r.frames[0])
		maps.Copy(merged, r.frames[1])
		r.size += merged.size() - r.frames[0].size() - r.frames[1].size()
		r.frames[0], r.frames[1] = nil, merged
		r.frames = r.frames[1:]
	}
}

func (r *recorder) all() []frame {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.frames)
}

// public leaves out the free text, which may hold a password: a lesson's command lines, and what the API said of a
// scaling. The rest of an overview is names, images, counts and states.
func (o overview) public() overview {
	if l := o.Lesson; l != nil {
		o.Lesson = &Lesson{Title: l.Title, Step: l.Step, Steps: l.Steps, Ended: l.Ended, Stopped: l.Stopped}
		if l.Failure != "" {
			o.Lesson.Failure = "A step failed."
		}
	}
	if o.state != nil {
		state := *o.state
		o.state, state.Scalings = &state, maps.Clone(state.Scalings)
		for key, s := range state.Scalings {
			state.Scalings[key] = scaling{Replicas: s.Replicas, Stuck: s.Stuck, Refused: s.Refused}
		}
	}
	return o
}
