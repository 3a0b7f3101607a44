package userland

import (
	"slices"
	"strconv"
	"strings"
)

// An Account is a line of a container's /etc/passwd or /etc/group.
type Account struct {
	Name    string
	ID, GID int64
	Home    string
}

// Accounts are a container's users, or its groups.
type Accounts []Account

// Users reads /etc/passwd.
func (p *Process) Users() Accounts { return parseAccounts(p.readSettings("/etc/passwd")) }

// Groups reads /etc/group.
func (p *Process) Groups() Accounts { return parseAccounts(p.readSettings("/etc/group")) }

func parseAccounts(text string) (accounts Accounts) {
	for line := range strings.Lines(text) {
		fields := strings.Split(strings.TrimSpace(line)+":::::", ":") // A line may be short.
		if id, err := strconv.ParseInt(fields[2], 10, 64); err == nil {
			gid, _ := strconv.ParseInt(fields[3], 10, 64) // A group has members there.
			accounts = append(accounts, Account{Name: fields[0], ID: id, GID: gid, Home: fields[5]})
		}
	}
	return accounts
}

// ByID finds an account by number.
func (as Accounts) ByID(id int64) (Account, bool) {
	return as.find(func(a Account) bool { return a.ID == id })
}

// ByName finds an account by name.
func (as Accounts) ByName(name string) (Account, bool) {
	return as.find(func(a Account) bool { return a.Name == name })
}

// Name is an account's name, or else its number.
func (as Accounts) Name(id int64) string {
	if account, ok := as.ByID(id); ok {
		return account.Name
	}
	return strconv.FormatInt(id, 10)
}

func (as Accounts) find(match func(Account) bool) (Account, bool) {
	if i := slices.IndexFunc(as, match); i >= 0 {
		return as[i], true
	}
	return Account{}, false
}
