// Package nodes holds what the simulated nodes show of themselves. Package sim exports these types by alias, so to
// apidiff this package's path is part of a release.
package nodes

// Machine is what is really on one machine, whatever the API says.
type Machine struct {
	Name string `json:"name"`
	On   bool   `json:"on"`
	Pods []Pod  `json:"pods"`
}

// Pod is a Pod that a machine has taken on and that has not ended.
type Pod struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	IP        string `json:"ip"`
	Image     string `json:"image"`  // of its main container
	Status    string `json:"status"` // Running, Terminating, or why a container is waiting
	Ready     bool   `json:"ready"`
	Restarts  int    `json:"restarts"`
}

// Reply is the outcome of one simulated request.
type Reply struct {
	// Pod and Node are where the request was sent. They are empty if it had nowhere to go.
	Pod  string `json:"pod,omitempty"`
	Node string `json:"node,omitempty"`
	// Image is that of the container that answered.
	Image string `json:"image,omitempty"`
	// Error says why nothing answered, or gives an HTTP status of 400 or more.
	Error string `json:"error,omitempty"`
}
