package control

import "time"

// Settle asks to wait for the built-in controllers and, if Quiet is set, for that much silence from all others.
// A Timeout of zero is 30 seconds.
type Settle struct{ Quiet, Timeout time.Duration }
