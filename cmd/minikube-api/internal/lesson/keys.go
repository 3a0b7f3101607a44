package lesson

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/pflag"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
)

// settingKeys are the keys of front matter that have an effect.
func settingKeys() []string {
	keys := []string{"title", "chapter", "order", "cluster"}
	clusterFlags(&host.Options{}).VisitAll(func(f *pflag.Flag) { keys = append(keys, f.Name) })
	return keys
}

// resembled returns the setting that an unknown key is likely to be a slip for, or "" if it only describes.
func resembled(key string, settings []string) string {
	key = strings.ReplaceAll(strings.ToLower(key), "_", "-")
	if key == "notes" { // a letter away from nodes
		return ""
	}
	for _, setting := range settings {
		slips := 1
		if len(setting) > 6 {
			slips = 2
		}
		if levenshtein.ComputeDistance(key, setting) <= slips || letters(key) == letters(setting) ||
			strings.HasPrefix(setting, key+"-") || strings.HasSuffix(key, "-"+setting) && setting != "title" {
			return setting
		}
	}
	return ""
}

// letters is the same for two words that differ only by a swap.
func letters(word string) string { return string(slices.Sorted(slices.Values([]rune(word)))) }
