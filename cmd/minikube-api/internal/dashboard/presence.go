package dashboard

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

// attend keeps a socket to an open page, and records the run meanwhile. At Close it sends the last overview, by
// which even a hidden page can tell an end from a crash. A held request would use up one of a browser's six.
func (d *Dashboard) attend(w http.ResponseWriter, r *http.Request) {
	page, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return // It has answered.
	}
	if !d.start(func(open context.Context) { d.accompany(open, page) }) {
		_ = page.Close()
	}
}

func (d *Dashboard) accompany(open context.Context, page *websocket.Conn) {
	var listening sync.WaitGroup
	defer listening.Wait()
	defer page.Close()
	present, leave := context.WithCancel(open)
	listening.Go(func() {
		defer leave()
		_, _, _ = page.NextReader() // A page says nothing, so this ends when it goes.
	})
	if d.record(present); open.Err() != nil {
		last := d.overview(context.WithoutCancel(open), focus{})
		_ = page.SetWriteDeadline(time.Now().Add(time.Second))
		_ = page.WriteJSON(last)
	}
}
