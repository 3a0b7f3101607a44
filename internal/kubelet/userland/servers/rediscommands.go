package servers

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

// A redisCommand takes at least so many arguments.
type redisCommand struct {
	arguments int
	writes    bool
	run       func(r *redis, args []string) string
}

var redisCommands = map[string]redisCommand{
	"PING":     {0, false, func(*redis, []string) string { return "+PONG\r\n" }},
	"ECHO":     {1, false, func(_ *redis, args []string) string { return redisBulk(args[0]) }},
	"DBSIZE":   {0, false, func(r *redis, _ []string) string { return redisInteger(len(r.keys)) }},
	"CONFIG":   {2, false, (*redis).configCommand},
	"KEYS":     {1, false, (*redis).keysCommand},
	"EXISTS":   {1, false, (*redis).exists},
	"DEL":      {1, true, (*redis).del},
	"FLUSHALL": {0, true, func(r *redis, _ []string) string { r.del(slices.Collect(maps.Keys(r.keys))); return redisOK }},
	"SET":      {2, true, (*redis).setCommand},
	"GET":      {1, false, ofType(false, func(_ *redis, _ []string, items [][]byte) string { return firstItem(items) })},
	"INCR":     {1, true, ofType(false, (*redis).incr)},
	"RPUSH":    {2, true, ofType(true, (*redis).rpush)},
	"LPOP":     {1, true, ofType(true, (*redis).lpop)},
	"LLEN":     {1, false, ofType(true, func(_ *redis, _ []string, items [][]byte) string { return redisInteger(len(items)) })},
	"LRANGE":   {3, false, ofType(true, (*redis).lrange)},
}

func (r *redis) execute(thread *userland.Process, name string, args []string) string {
	command, known := redisCommands[name]
	switch {
	case name == "SAVE" || name == "BGSAVE":
		return r.save(thread)
	case !known:
		return redisNotSimulated("the command " + name)
	case len(args) < command.arguments:
		return redisError(fmt.Sprintf("ERR wrong number of arguments for '%s' command", strings.ToLower(name)))
	}
	reply := command.run(r, args)
	if command.writes && r.config["appendonly"] == "yes" {
		if saved := r.save(thread); saved != redisOK {
			return saved
		}
	}
	return reply
}

func redisNotSimulated(what string) string {
	return redisError(fmt.Sprintf("ERR minikube-api: %+.60q is not simulated", what))
}

// ofType gives a command the items of its key, which must be missing or of the right type.
func ofType(isList bool, run func(r *redis, args []string, items [][]byte) string) func(*redis, []string) string {
	return func(r *redis, args []string) string {
		value, exists := r.keys[args[0]]
		if exists && value.IsList != isList {
			return redisError("WRONGTYPE Operation against a key holding the wrong kind of value")
		}
		return run(r, args, value.Items)
	}
}

func firstItem(items [][]byte) string {
	if len(items) == 0 {
		return redisNil
	}
	return redisBulk(string(items[0]))
}

func matching[V any](m map[string]V, pattern string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m)), func(key string) bool {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		return key != pattern && (!isPrefix || !strings.HasPrefix(key, prefix))
	})
}

func (r *redis) configCommand(args []string) string {
	switch verb := strings.ToUpper(args[0]); {
	case verb == "SET" && len(args) == 3 && r.configure(args[1], args[2]):
		return redisOK
	case verb == "GET":
		var pairs []string
		for _, name := range matching(r.config, strings.ToLower(args[1])) {
			pairs = append(pairs, name, r.config[name])
		}
		if len(pairs) > 0 {
			return redisArray(pairs)
		}
	}
	return redisNotSimulated("CONFIG " + strings.Join(args, " "))
}

func (r *redis) exists(keys []string) string {
	return redisInteger(len(slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return r.keys[key].Items == nil })))
}

func (r *redis) del(keys []string) string {
	before := len(r.keys)
	for _, key := range keys {
		r.set(key, redisValue{})
	}
	return redisInteger(before - len(r.keys))
}

func (r *redis) setCommand(args []string) string {
	if len(args) > 2 {
		return redisNotSimulated("SET with " + args[2])
	}
	r.set(args[0], redisValue{Items: [][]byte{[]byte(args[1])}})
	return redisOK
}

func (r *redis) incr(args []string, items [][]byte) string {
	n, err := strconv.Atoi(cmp.Or(string(bytes.Join(items, nil)), "0"))
	if err != nil {
		return redisNotInteger
	}
	r.setCommand([]string{args[0], strconv.Itoa(n + 1)})
	return redisInteger(n + 1)
}

func (r *redis) rpush(args []string, items [][]byte) string {
	for _, item := range args[1:] {
		items = append(items, []byte(item))
	}
	r.set(args[0], redisValue{IsList: true, Items: items})
	return redisInteger(len(items))
}

func (r *redis) lpop(args []string, items [][]byte) string {
	if len(args) > 1 {
		return redisNotSimulated("LPOP with a count")
	}
	r.set(args[0], redisValue{IsList: true, Items: slices.Clone(items[min(1, len(items)):])})
	return firstItem(items)
}

func (r *redis) lrange(args []string, items [][]byte) string {
	var bounds [2]int
	for i := range bounds {
		n, err := strconv.Atoi(args[i+1])
		if err != nil {
			return redisNotInteger
		}
		if bounds[i] = n; n < 0 {
			bounds[i] += len(items)
		}
	}
	var chosen []string
	for i := max(bounds[0], 0); i <= min(bounds[1], len(items)-1); i++ {
		chosen = append(chosen, string(items[i]))
	}
	return redisArray(chosen)
}

func (r *redis) keysCommand(args []string) string {
	if strings.ContainsAny(strings.TrimSuffix(args[0], "*"), `*?[\`) {
		return redisNotSimulated("a pattern other than prefix*")
	}
	return redisArray(matching(r.keys, args[0]))
}
