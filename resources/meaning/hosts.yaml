# Domains that say nothing about who owns a page. The private part of the Public Suffix List names
# thousands more of the first kind, such as github.io, blogspot.com and cloudfront.net.

# Each subdomain is another customer's.
platforms: [
  wordpress.com, substack.com, tumblr.com, medium.com, livejournal.com, dreamwidth.org, typepad.com,
  weebly.com, squarespace.com, ghost.io, hashnode.dev, beehiiv.com, micro.blog, bearblog.dev,
  over-blog.com, canalblog.com, blogfa.com, fc2.com, exblog.jp, seesaa.net, cocolog-nifty.com,
  tistory.com, jimdo.com, jimdofree.com, jimdosite.com, webnode.com, webs.com, tripod.com,
  mystrikingly.com, godaddysites.com, edublogs.org, hypotheses.org, pubpub.org, neocities.org,
  gitbook.io, sourceforge.net, sourceforge.io, fandom.com, wikia.com, wikidot.com, miraheze.org,
  ning.com, proboards.com, bandcamp.com, itch.io, deviantart.com, podbean.com, libsyn.com,
  zendesk.com, freshdesk.com, atlassian.net, narod.ru, ucoz.ru, free.fr,
]

# Content delivery networks. Each host serves another customer's files.
delivery_networks: [
  akamai.net, akamaihd.net, akamaized.net, edgesuite.net, edgekey.net, azureedge.net, fastly.net,
  b-cdn.net, kxcdn.com, netdna-cdn.com, netdna-ssl.com, stackpathcdn.com, rackcdn.com, llnwd.net,
  cdn77.org, cachefly.net, edgecastcdn.net, digitaloceanspaces.com, hubspotusercontent.net,
]

# Customers share one host. The pattern finds the start of the path that tells them apart.
shared_hosts:
  medium.com: /[^/?]+
  dev.to: /[^/?]+
  github.com: /[^/?]+
  gitlab.com: /[^/?]+
  gist.github.com: /[^/?]+
  raw.githubusercontent.com: /[^/?]+
  note.com: /[^/?]+
  qiita.com: /[^/?]+
  ameblo.jp: /[^/?]+
  blog.naver.com: /[^/?]+
  blog.csdn.net: /[^/?]+
  cnblogs.com: /[^/?]+
  sites.google.com: /[^/?]+/[^/?]+
  s3.amazonaws.com: /[^/?]+
  storage.googleapis.com: /[^/?]+
  geocities.com: /[^/?]+

# Mailboxes, profiles, domain sales and dispute bodies that unrelated sites point to.
third_party_domains: [
  gmail.com, googlemail.com, google.com, yahoo.com, hotmail.com, outlook.com, live.com, msn.com,
  aol.com, icloud.com, me.com, mac.com, protonmail.com, proton.me, fastmail.com, gmx.de, gmx.net,
  gmx.at, web.de, t-online.de, posteo.de, mailbox.org, orange.fr, wanadoo.fr, laposte.net, libero.it,
  mail.ru, yandex.ru, qq.com, 163.com, 126.com, sina.com, naver.com, googlegroups.com,
  example.com, example.org, example.net, domain.com, email.com,
  facebook.com, instagram.com, twitter.com, x.com, youtube.com, linkedin.com, linktr.ee, archive.org,
  godaddy.com, sedo.com, dan.com, afternic.com, hugedomains.com, namecheap.com,
  truste.com, trustarc.com, verasafe.com, adr.org, jamsadr.com, bbb.org, the-dma.org, ico.org.uk,
  ftc.gov, dca.ca.gov, europa.eu, cnil.fr, dataprotection.ie,
]

# Suppliers that many privacy policies name, often more than their own publisher.
third_party_companies: [
  google, youtube, doubleclick, facebook, meta, meta platforms, instagram, whatsapp, twitter,
  linkedin, pinterest, apple, microsoft, adobe, adobe systems, amazon, amazon web, paypal, stripe,
  automattic, cloudflare, shopify, wix, squarespace, github, disqus, mailchimp, rocket science,
  hotjar, hubspot, salesforce, zendesk, vimeo, oracle, jams, mediation, better business bureaus,
]
