package dashboard

// Lesson is where a lesson stands.
type Lesson struct {
	Title string `json:"title"`
	Step  int    `json:"step"` // from 1
	Steps int    `json:"steps"`
	// Prose leads up to the Command, which is running or is next.
	Prose   string `json:"prose"`
	Command string `json:"command"`

	// A lesson that has Ended went well, unless it has a Failure or the learner Stopped it.
	Ended   bool   `json:"ended"`
	Failure string `json:"failure"`
	Stopped bool   `json:"stopped"`
}

// Follow shows a lesson's step. Until the lesson has ended, the page asks before it changes the cluster.
func (d *Dashboard) Follow(lesson Lesson) { d.lesson.Store(&lesson) }
