package servers

import (
	"encoding/json"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// A redis is a running redis-server.
type redis struct {
	p      *userland.Process
	config map[string]string
	keys   map[string]redisValue
}

// A redisValue is a string, as its only item, or a list.
type redisValue struct {
	IsList bool
	Items  [][]byte
}

func (v redisValue) size(key string) int {
	if len(v.Items) == 0 {
		return 0
	}
	size := len(key) + 64
	for _, item := range v.Items {
		size += len(item) + 24
	}
	return size
}

const redisFile = "dump.rdb"

func redisServer(p *userland.Process) int {
	r := &redis{p: p, keys: map[string]redisValue{}, config: map[string]string{
		"port": "6379", "bind": "*", "dir": p.FS.Dir, "requirepass": "", "appendonly": "no", "save": "3600 1 300 100 60 10000",
		"maxmemory": "0", "maxmemory-policy": "noeviction", "protected-mode": "no", "loglevel": "notice", "timeout": "0",
	}}
	for line := range strings.Lines(redisSettings(p)) {
		if words := redisWords(line); len(words) > 0 && !strings.HasPrefix(words[0], "#") && !r.configure(words[0], strings.Join(words[1:], " ")) {
			p.Refuse("with the setting " + words[0])
		}
	}
	p.Occupy(4 << 20)
	r.log(p, "Redis version=%s, just started", p.Container().Image.Version)
	r.restore()
	shutDownOn(p, func(thread *userland.Process) {
		r.log(thread, "Received SIGTERM scheduling shutdown...")
		if r.config["save"] != "" {
			r.log(thread, "Saving the final RDB snapshot before exiting: %s", strings.TrimSpace(r.save(thread)[1:]))
		}
		r.log(thread, "Redis is now ready to exit, bye bye...")
	}, userland.SIGTERM, userland.SIGINT)
	host, _, _ := strings.Cut(r.config["bind"], " ")
	listen(p, host+":"+r.config["port"], r.serve)
	r.log(p, "Ready to accept connections tcp")
	return userland.Idle
}

// redisSettings returns the configuration file, followed by each --name value as a line.
func redisSettings(p *userland.Process) (text string) {
	for i, arg := range p.Args[1:] {
		if name, ok := strings.CutPrefix(arg, "--"); ok {
			text += "\n" + name
		} else if i > 0 {
			text += " " + arg
		} else if file, err := p.ReadFile(arg); err == nil {
			text = file
		} else {
			p.Fatal(1, "Fatal error, can't open config file '%s': %v", arg, err)
		}
		p.Work(len(text) >> 10)
	}
	return text
}

func (r *redis) configure(name, value string) bool {
	name = strings.ToLower(name)
	if _, ok := r.config[name]; !ok || len(value) > 1024 {
		return false
	}
	if name == "maxmemory" {
		digits := strings.TrimRight(value, "kmgbKMGB")
		n, err := strconv.ParseInt(digits, 10, 64)
		unit := map[string]int64{"": 1, "b": 1, "k": 1e3, "kb": 1 << 10, "m": 1e6, "mb": 1 << 20, "g": 1e9, "gb": 1 << 30}[strings.ToLower(value[len(digits):])]
		if err != nil || unit == 0 {
			return false
		}
		value = strconv.FormatInt(n*unit, 10)
	}
	r.config[name] = value
	return true
}

func (r *redis) log(thread *userland.Process, format string, args ...any) {
	thread.Printf("%d:M %s * %s\n", r.p.PID(), thread.Now().Format("02 Jan 2006 15:04:05.000"), fmt.Sprintf(format, args...))
}

// save writes the keys in a format of our own, and returns the reply to SAVE.
func (r *redis) save(thread *userland.Process) string {
	data, err := json.Marshal(r.keys)
	if err == nil {
		err = thread.WriteFile(path.Join(r.config["dir"], redisFile), string(data), vfs.Replacing)
	}
	if err != nil {
		return redisError("ERR " + err.Error())
	}
	return redisOK
}

func (r *redis) restore() {
	data, err := r.p.ReadFile(path.Join(r.config["dir"], redisFile))
	if err != nil {
		return
	}
	r.p.Allocate(8 * len(data))
	var keys map[string]redisValue
	if json.Unmarshal([]byte(data), &keys) != nil {
		r.p.Refuse("with a " + redisFile + " of the real one's")
	}
	r.p.Free(9 * len(data))
	for key, value := range keys {
		r.set(key, value)
	}
	r.log(r.p, "DB loaded from disk")
}

// set stores a value, or deletes the key if it is empty.
func (r *redis) set(key string, value redisValue) {
	r.p.Free(r.keys[key].size(key))
	r.p.Allocate(value.size(key))
	if r.keys[key] = value; len(value.Items) == 0 {
		delete(r.keys, key)
	}
}

func (r *redis) serve(thread *userland.Process, conn userland.Conn) {
	authorized := r.config["requirepass"] == ""
	for in := newRedisReader(thread, conn); ; in.release() {
		args, err := in.command()
		if err != nil {
			return
		}
		if len(args) == 0 {
			continue
		}
		thread.Charge(requestCost / 4)
		var reply string
		switch name := strings.ToUpper(args[0]); {
		case name == "AUTH" && args[len(args)-1] == r.config["requirepass"]:
			authorized, reply = true, redisOK
		case name == "AUTH":
			reply = redisError("WRONGPASS invalid username-password pair or user is disabled.")
		case !authorized:
			reply = redisError("NOAUTH Authentication required.")
		default:
			reply = r.execute(thread, name, args[1:])
		}
		if _, err := io.WriteString(conn, reply); err != nil {
			return
		}
	}
}
