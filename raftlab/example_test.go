package raftlab_test

import (
	"fmt"
	"log"

	"github.com/minikubeapi/minikube-api/raftlab"
)

// A leader that is cut off still takes a proposal, but cannot commit it.
func Example() {
	lab, err := raftlab.New(raftlab.Config{Nodes: 3})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := lab.Do("timeout n1; settle; partition n1; propose x; settle"); err != nil {
		log.Fatal(err)
	}
	for _, node := range lab.State().Nodes {
		fmt.Println(node.Name, node.Role, node.Log)
	}
	// Output:
	// n1 leader [{1 1  true} {2 1 x false}]
	// n2 follower [{1 1  true}]
	// n3 follower [{1 1  true}]
}
