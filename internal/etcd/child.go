package etcd

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"go.etcd.io/raft/v3/raftpb"
)

// ChildProgram is os.Args[0] in a member's process. A Config.Program must answer to
// it by calling RunChild, and then exit.
const ChildProgram = "minikube-api-etcd"

// A report is a line from a child to its parent.
type report struct {
	ID      uint64
	Address string
	Leading uint64
	Error   string
}

// RunChild is the whole of a member's process. It returns when its input ends, as it does when the
// parent dies, however that happens.
func RunChild(in io.Reader, out io.Writer) error {
	var settings settings
	if err := json.NewDecoder(in).Decode(&settings); err != nil {
		return fmt.Errorf("%s is only for a cluster to run: %w", ChildProgram, err)
	}
	ended := make(chan error, 2)
	go func() {
		reports := json.NewEncoder(out)
		err := serveParent(settings, reports)
		ended <- errors.Join(err, reports.Encode(report{Error: err.Error()}))
	}()
	go func() {
		_, err := io.Copy(io.Discard, in)
		ended <- err
	}()
	return <-ended
}

func serveParent(settings settings, reports *json.Encoder) error {
	server, id, err := startServer(settings, func(*raftpb.Message) bool { return false })
	if err != nil {
		return err
	}
	port, err := listen("", 0, childRoutes(server))
	if err != nil {
		return err
	}
	port.admit(true)
	if err := reports.Encode(report{ID: id, Address: port.address()}); err != nil {
		return err
	}
	changed, failed := make(chan struct{}), make(chan error)
	go func() { failed <- server.run(func() { changed <- struct{}{} }) }()
	// etcd announces a new leader, but not that one has stepped down.
	recheck := time.Tick(settings.Heartbeat)
	for reported := uint64(0); ; {
		select {
		case err := <-failed:
			return err
		case <-changed:
		case <-recheck:
		}
		if term := server.leading(); term != reported {
			if err := reports.Encode(report{Leading: term}); err != nil {
				return err
			}
			reported = term
		}
	}
}

func childRoutes(server engine) http.Handler {
	routes := http.NewServeMux()
	routes.Handle("/peer/", http.StripPrefix("/peer", http.HandlerFunc(server.servePeer)))
	routes.Handle("/client/", http.StripPrefix("/client", http.HandlerFunc(server.serveClient)))
	routes.HandleFunc("POST /campaign", func(_ http.ResponseWriter, r *http.Request) { server.campaign(r.Context()) })
	routes.HandleFunc("POST /inspect", func(w http.ResponseWriter, r *http.Request) {
		tail, _ := strconv.Atoi(r.FormValue("tail"))
		if state, err := server.inspect(r.Context(), tail); err == nil {
			_ = json.NewEncoder(w).Encode(state)
		}
	})
	return routes
}
