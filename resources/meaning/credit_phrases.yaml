# The wording of credit lines. In a phrase, (a|b) stands for either, and letter case does not count.
# A phrase is a credit line if it opens a sentence, or if its sentence speaks of `this_text`.
# Elsewhere it is a `hint`.

# The whole page was first published elsewhere.
republished:
  - (originally|first|initially|previously) (published|posted|appeared|ran|featured|printed|written for)
  - (published|posted|appeared) (originally|first)
  - (cross-posted|crossposted|cross posted|cross-post|x-posted) from
  - (reposted|re-posted|repost|republished|re-published|reprinted|reblogged|syndicated|mirrored) (from|via|courtesy of|with|by permission|under)
  - (reproduced|used|published|posted|shared|adapted) (here |)(with|by) (the |)(kind |)permission
  - (read|view|see) the original (article|post|story|version|on|at|here)
  - "original (article|post|story|source|publication)(:| at| on| is| can be| was)"
  - (zuerst|ursprünglich|erstmals) (erschienen|veröffentlicht|publiziert)
  - (erschien|erschienen) (zuerst|ursprünglich|erstmals)
  - (erstveröffentlichung|originalbeitrag|originalartikel|mit freundlicher genehmigung)
  - (initialement|originellement|d'abord|d’abord) (publié|paru)(e|)
  - (publié|paru)(e|) (initialement|à l'origine|à l’origine|pour la première fois)
  - (republié|reproduit)(e|) (à partir|depuis|avec)
  - (publicado|publicada|apareció|pubblicato|pubblicata|apparso) (originalmente|originariamente|inicialmente|primero|por primera vez|per la prima volta)
  - (originalmente|originariamente) (publicado|publicada|pubblicato|apparso)
  - (republicado|reproducido|reproduzido|ripubblicato) (de|do|da|con|com)
  - (verscheen|verschenen) (eerder|oorspronkelijk|eerst)
  - (oorspronkelijk|eerder) (gepubliceerd|verschenen)
  - (publicerades|publicerad) (först|ursprungligen)
  - (først|opprinnelig|oprindeligt) (publisert|udgivet|bragt)
  - (pierwotnie opublikowan(y|o)|ukazał się pierwotnie|przedruk z(a|))
  - (původně (vyšlo|vyšel|publikováno)|ilk olarak yayınlanmıştır|pertama kali (terbit|diterbitkan))
  - (впервые|первоначально|изначально) опубликован(а|о|)
  - (перепечатано (из|с)|оригинал статьи|вперше опубліковано)
  - (转载自|轉載自|转自|轉自|原载|原載|首发于|首發於|原文链接|原文連結|原文地址|転載元|初出)
  - (نشر (في الأصل|لأول مرة)|نقلا عن|نقلاً عن|بشکریہ)

# The text beside the line is from elsewhere. At a page's start or end, that is all of its text.
taken:
  - (adapted|taken|copied|derived|forked|borrowed|sourced|excerpted|extracted|reproduced|retrieved|transcribed|abridged) from
  - "source(s|)(:| :)"
  - "(quelle|fuente|fonte|bron|källa|kilde|lähde|źródło|zdroj|forrás|sursa|kaynak|sumber|nguồn):"
  - (übernommen (von|aus)|entnommen aus|overgenomen (van|uit))
  - (tiré|extrait|adapté|repris) (de|du)
  - (tomado|adaptado|extraído|retirado) (de|del|do|da)
  - (tratto|ripreso|adattato) (da|dal)
  - "(источник|джерело|πηγή|المصدر|منبع|ماخذ|מקור|स्रोत|ที่มา|출처)(:| :)"
  - "(来源|來源|出处|出處|出典|引用元)(:|：)"
  - (по материалам|взято (с|из)|摘自|取材自|取自|引自|錄自|录自|節錄自|节选自)

# The text is by someone else. This is a credit only with the address of their site.
authored:
  - (translated|translation|translations) (by|from)
  - (übersetzt von|traduit par|traducido por|traduzido por|tradotto da|vertaald door)
  - "(перевод|譯者|译者)(:|：)"

# These can confirm that a page took its text from the parent, but never show an outside source.
hint:
  - (based on|courtesy of|permission (from|of)|inspired by|hat tip)
  - (basiert auf|basé sur|basado en|baseado em|basato su|gebaseerd op)

# The text is at other places too, which says nothing of where it was first.
crossposted:
  - (cross-posted|crossposted|cross posted|co-published|co-posted) (at|on|to|in|with)
  - also (published|posted|appears|appeared) (at|on|in)
  - (auch (erschienen|veröffentlicht)|également publié|también publicado|também publicado)

# The next three are regular expressions for the words before a phrase, in its sentence.
this_text: >-
  \b(this|these|the|the following)( [\w-]+){0,2}? (post|article|story|essay|interview|tutorial|translation)\b
  |\b(this|these)( [\w-]+){0,2}? (text|piece|blog|guide|page|document|chapter|entry|column|op-ed|release|content|material|work|policy|terms)\b
  |\b(diese[rs]?|der (beitrag|artikel|text)|cet?|cette|est[ea]|quest[oa]|dit|deze|denna|denne|ten|tento|artikel ini|эт(а|от)|статья)\b
  |本文|文章|この記事

# This speaks only of the text beside the line.
this_passage: >-
  \b(this|the following)( section| paragraph| passage| text| excerpt)?( (is|was|has been))?( \w+ly)? $

# A credit for one of these is no credit for the text.
not_the_text: >-
  \b(photo\w*|images?|pictures?|illustrations?|figures?|fig|charts?|graph(ic)?s?|maps?|videos?|icons?|logos?|screenshots?
  |theme|template|design|fonts?|data|open|foto\w*|bild\w*|grafik|abbildung|imagen|imagem|immagine|zdjęcie|фото)\b|©\s*$|图片|圖片|画像|写真

# A credit line that names no source still shows that there is one, if it matches this.
rights_holder: >-
  permission|genehmigung|\bthe (author|translator|publisher)s?\b

# A source that matches supplies pictures.
picture_sources: >-
  unsplash|pixabay|pexels|getty|shutterstock|istock|flickr|fotolia|adobe stock|wikimedia commons|picture alliance

# A source that begins so is the page's own site.
own_site: >-
  (?:(?:on|in|at|from) )?(?:our|this|here|本站|本网|原创|eigene)

# News agencies, as datelines name them in brackets.
agencies:
  Reuters: https://www.reuters.com/
  AP: https://apnews.com/
  AFP: https://www.afp.com/
  dpa: https://www.dpa.com/
  EFE: https://efe.com/
  ANSA: https://www.ansa.it/
  PTI: https://www.ptinews.com/
  Xinhua: https://www.xinhuanet.com/
  Bloomberg: https://www.bloomberg.com/
  BUSINESS WIRE: https://www.businesswire.com/
  GLOBE NEWSWIRE: https://www.globenewswire.com/

# A link to one of these names a licence, and no source.
licence_sites: [creativecommons.org, opensource.org, spdx.org, opendatacommons.org]
