package main

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/japanese"
)

const (
	moth  = "Moth <moth@observatory.example>"
	wick  = "Wick <wick@lighthouse.example>"
	gusty = "Gusty <gusty@kites.example>"
)

// addMail writes the mail of the web ring's members: a thread and a Japanese message in an mbox, and a
// newsletter as EML.
func addMail(out fileSet) error {
	greeting, err := japanese.ISO2022JP.NewEncoder().String(
		"Mothさん\n\nリングに入れてくれて、ありがとう。\n猫は今日も縁側で寝ています。\n")
	if err != nil {
		return err
	}
	thanks, err := japanese.ISO2022JP.NewEncoder().String("はじめまして")
	if err != nil {
		return err
	}
	var mbox strings.Builder
	for _, message := range []string{
		headers(moth, wick+", "+gusty, "Mon, 02 Aug 1999 21:14:00 +0100",
			"Where shall we meet on the 11th?", "meet-1@observatory.example") +
			"\nDear both,\n\nThe shadow crosses Cornwall a little after eleven. I can bring two pairs of\n" +
			"dark spectacles and a flask. Has anyone got a field?\n\nMoth\n",
		headers(wick, moth+", "+gusty, "Tue, 03 Aug 1999 06:40:00 +0100",
			"Re: Where shall we meet on the 11th?", "meet-2@lighthouse.example") +
			"In-Reply-To: <meet-1@observatory.example>\n" + multipart("mixed",
			"Content-Type: text/plain\n\n> Has anyone got a field?\n\n"+
				"Better: I have a headland. The causeway floods, so mind the times attached.\n\nWick\n",
			"Content-Type: text/plain\nContent-Disposition: attachment; filename=\"causeway times.txt\"\n\n"+
				"Safe to cross on 11 August: 08:50 to 13:20. Bring gumboots.\n"),
		headers(gusty, wick+", "+moth, "Tue, 03 Aug 1999 18:05:00 +0100",
			"Re: Where shall we meet on the 11th?", "meet-3@kites.example") +
			"References: <meet-1@observatory.example> <meet-2@lighthouse.example>\n\n" +
			"A headland! I shall fly something black and see if anybody notices.\n\nGusty\n",
		headers("Mikan <mikan@engawa.example>", moth, "Sat, 18 Sep 1999 23:30:00 +0900",
			"=?ISO-2022-JP?B?"+base64.StdEncoding.EncodeToString([]byte(thanks))+"?=", "hello@engawa.example") +
			"Content-Type: text/plain; charset=ISO-2022-JP\n\n" + greeting,
	} {
		mbox.WriteString("From - Sun Sep 19 09:00:00 1999\n" + message + "\n")
	}
	out["mail/Inbox.mbox"] = []byte(mbox.String())
	out["mail/News/hoot-1.eml"] = []byte(newsletter())
	return nil
}

func newsletter() string {
	page := `Content-Type: text/html

<body bgcolor="#101040" text="#ffffcc" link="#ffcc33"><center>
<img src="cid:owl" alt="An owl"><h1>The Hoot, number 1</h1>
<p>Six sites in the ring, and not one of them finished.</p>
<p>Newest member: <a href="` + lighthouseLog().home + `">Wick's log</a>.</p>
<img src="http://counter.example/opened.gif?reader=moth" width="1" height="1" alt="">
</center></body>
`
	var picture strings.Builder
	picture.WriteString("Content-Type: image/gif; name=owl.gif\nContent-ID: <owl>\nContent-Transfer-Encoding: base64\n\n")
	for line := range slices.Chunk(owl(), 57) {
		picture.WriteString(base64.StdEncoding.EncodeToString(line) + "\n")
	}
	return headers("The Night Owls <hoot@ring.example>", moth, "Fri, 01 Oct 1999 00:01:00 +0000",
		"The Hoot, number 1", "hoot-1@ring.example") +
		multipart("related", page, picture.String())
}

func headers(from, to, date, subject, id string) string {
	return fmt.Sprintf("From: %s\nTo: %s\nDate: %s\nSubject: %s\nMessage-ID: <%s>\nMIME-Version: 1.0\n",
		from, to, date, subject, id)
}

func multipart(kind string, parts ...string) string {
	return "Content-Type: multipart/" + kind + "; boundary=part\n\n--part\n" + strings.Join(parts, "\n--part\n") + "\n--part--\n"
}
