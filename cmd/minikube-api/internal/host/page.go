package host

import (
	"os"
	"strings"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/dashboard"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/trace"
)

const pageVariable = "MINIKUBE_API_DASHBOARD"

// StartPage returns a host with no cluster and no folder, whose dashboard shows a lesson and the Raft lab.
func StartPage() (*Host, error) {
	h := &Host{}
	if err := h.serveControl(); err != nil {
		return nil, err
	}
	h.Dashboard = dashboard.Offer(h.Server, nil, trace.New(), nil)
	h.undo = append(h.undo, h.Dashboard.Close)
	return h, nil
}

// PageVariable is the NAME=value by which a lesson's commands find its dashboard.
func (h *Host) PageVariable() string { return pageVariable + "=" + h.Server.PageURL() }

// FindPage returns the way to the dashboard of the lesson that runs this program, if there is one.
func FindPage() (_ control.Client, found bool) {
	address := strings.TrimSuffix(os.Getenv(pageVariable), "/")
	return control.Client{URL: address}, address != ""
}
