// Command generate writes the made-up data of the guides into the folder above its own.
package main

//go:generate go run .

import (
	"errors"
	"log"
)

func main() {
	if err := errors.Join(writeCustomers("../customers.xlsx"), writeTickets("../tickets")); err != nil {
		log.Fatal(err)
	}
}
