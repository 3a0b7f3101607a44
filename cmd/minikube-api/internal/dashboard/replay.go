package dashboard

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// Replay returns the page and the recorded run as one HTML file, which needs no server.
func (d *Dashboard) Replay(ctx context.Context) (string, error) {
	d.recorder.add(d.overview(ctx, focus{}))
	// Marshal writes < as \u003c, so no text can end the element that holds it.
	recording, err := json.Marshal(map[string]any{"frames": d.recorder.all(), "timeline": d.timeline.Extract()})
	if err != nil {
		return "", err
	}
	var index string
	var links []string
	modules := map[string]string{}
	err = fs.WalkDir(files, "page", func(name string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		text, err := files.ReadFile(name)
		switch name = file.Name(); path.Ext(name) {
		case ".html":
			index = string(text)
		case ".js":
			// A data URL has no folder to import from, so modules go by their names in an import map.
			modules[name] = dataURL("text/javascript", strings.ReplaceAll(string(text), ` from "./`, ` from "`))
		case ".css":
			links = append(links, name, dataURL("text/css", string(text)))
		case ".svg":
			links = append(links, name, dataURL("image/svg+xml", string(text)))
		}
		return err
	})
	imports, _ := json.Marshal(map[string]any{"imports": modules})
	hash := sha256.Sum256(imports)
	head := fmt.Sprintf(replayHead, base64.StdEncoding.EncodeToString(hash[:]), imports)
	return strings.NewReplacer(append(links,
		"<title>", head+"<title>",
		"main.js", dataURL("text/javascript", `import "main.js";`),
		"</body>", fmt.Sprintf("<script id=recording type=application/json>%s</script>\n</body>", recording),
	)...).Replace(index), err
}

// replayHead lets the file reach nothing outside itself.
const replayHead = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src data: 'sha256-%s'; ` +
	`style-src data:; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'">
  <script type="importmap">%s</script>
  `

func dataURL(kind, text string) string {
	return "data:" + kind + ";charset=utf-8;base64," + base64.StdEncoding.EncodeToString([]byte(text))
}
