# Regular expressions, in lower case, that mark a passage as boilerplate.

# The operative words of a licence. One is enough, however long the passage.
licence:
  - permission is hereby granted
  - redistribution and use in source and binary forms
  - permitted to copy and distribute verbatim copies
  - may not use this file except in compliance
  - terms and conditions for use, reproduction
  - is free software\W+you can redistribute
  - by exercising (any rights|the licensed rights)

# The words of notices. A passage needs one for every `notice_words`.
notice:
  # Rights
  - ©|\(c\) \d{4}|copyright (\d{4}|owner|holder|notice|act)|all rights reserved
  - licen[cs]ed under|licens(or|ee)s?\b|creative commons|registered trademark|trademarks? of
  - alle rechte vorbehalten|tous droits réservés|derechos reservados|diritti riservati
  - direitos reservados|все права защищены|版权所有|無断転載
  # Instructions to the reader
  - (un)?subscribe|newsletter|follow us|share this|click (here|to|on)|back to top
  - (enable|requires) javascript|your browser|new (window|tab)|please (contact|select|note that)
  - how to cite|retrieved on|last (updated|modified)|powered by
  - (automatically|auto.?) ?generated|generated (by|on|with)
  # The declarations that open every file of a kind
  - xmlns(:\w+)?=|<!doctype|\?xml version
  # Contracts and disclaimers
  - warrant(y|ies)\b|liable (for|to you)|\bliability\b|indemnif|hereby|herein|applicable law|disclaim
  - terms (of (use|service)|and conditions)|these terms|this agreement|you (agree|acknowledge)
  - (not|no way) (been )?(endorsed|affiliated)|endorsed by|for informational purposes
  - forward-looking statements|views expressed|affiliate links?
  - (copyright|alleged|claimed) infring|infringe[sd]? (up)?on|governing law|binding arbitration
  - haftung|nutzungsbedingungen|conditions (générales|d.utilisation)|términos y condiciones
  # Privacy
  - privacy (policy|statement|notice)|personal(ly identifiable)? (information|data)|opt.out
  - (use|uses|accept|of) cookies|datenschutz|données personnelles|datos personales
  - caractère personnel|(des|les|de) cookies|personenbezogen|dados pessoais|dati personali
  - persoonsgegevens|персональных данных|个人信息|個人情報

# What is not prose: URLs, tags and numbers.
data:
  - https?://\S+|</?[a-z][^<>]{0,200}>|\d+

# What a site says to its users in its terms or privacy policy. A law or a news story on the same
# subject does not address the reader so.
terms:
  - (this|our) (privacy|cookie) (policy|statement|notice)|these terms|this agreement|terms of (use|service)
  - you (agree|acknowledge|consent|represent)|your (personal|use of)|we (may )?(collect|disclose|share)
  - we (may use|reserve the right|do not sell)|opt.out
  - ihrer? (personenbezogenen |persönlichen )?daten|nutzungsbedingungen|datenschutzerklärung
  - vos (données|informations)|présentes conditions|(sus|tus) datos|seus dados|suoi dati
  - uw (persoons)?gegevens|ваших? персональны|您的个人信息|お客様の個人情報
