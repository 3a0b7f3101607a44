package lesson

import "testing"

func TestWhatVariesBecomesAWildcard(t *testing.T) {
	const authored = "name: web-https\ncpu: 100m\nclusterIP: 10.0.0.99\n--timeout 5s\n"
	for line, want := range map[string]string{
		"web-7c5d9f4b8d-x2k9p   1/1   Running   2 (3s ago)   5s": "web-...   1/1   Running   2 (... ago)   ...",
		"replicaset.apps/web-7c5d9f4b8d   3   2m10s   <none>":    "replicaset.apps/web-...   3   ...   <none>",
		"tick-29975641   Complete   1/1   4s   4s   12m":         "tick-...   Complete   1/1   ...   ...   ...",
		"0s   Normal   Created   pod/pi-8lq7w":                   "...   Normal   Created   pod/pi-...",
		"Warning  BackOff  2s (x3 over 7s)  kubelet":             "Warning  BackOff  ...  kubelet",
		"app=web,pod-template-hash=7c5d9f4b8d":                   "app=web,pod-template-hash=...",
		"  uid: 0b1f6a52-7a7e-4c0e-9d55-3c1a5f0e2b44":            "  uid: ...",
		`{"resourceVersion":"214","at":"2026-01-02T03:04:05Z"}`:  `{"resourceVersion":"...","at":"..."}`,
		"Start Time:  Fri, 02 Jan 2026 03:04:05 +0000":           "Start Time:  ...",
		"web   NodePort   10.0.31.7   80:31234/TCP":              "web   NodePort   ...   80:.../TCP",
		"https://127.0.0.1:41873/api":                            "https://127.0.0.1:.../api",
		"etcd-2 killed":                                          "etcd-... killed",
		"web-https   100m   10.0.0.99   db-0   node-1   3/3":     "",
		"kube-system waits for 30s, as nginx:1.27 does":          "",
	} {
		if want == "" {
			want = line
		}
		got := generalize(line, &command{text: "minikube-api member kill leader"}, authored)
		if got != want || !matchLine(squeeze(got), squeeze(line)) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
