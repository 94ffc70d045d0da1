# What the report cites. The keys of an entry are BibTeX's, and `short` names it in a table's row.
baezayates2008:
  short: Baeza-Yates et al. 2008
  type: inproceedings
  author: [Ricardo Baeza-Yates, Álvaro Pereira, Nivio Ziviani]
  title: "Genealogical Trees on the Web: A Search Engine User Perspective"
  booktitle: Proceedings of the 17th International Conference on World Wide Web (WWW 2008)
  publisher: ACM
  pages: 367–376
  year: 2008
feng2022:
  short: Feng et al. 2022
  type: inproceedings
  author: [Fangxiaoyu Feng, Yinfei Yang, Daniel Cer, Naveen Arivazhagan, Wei Wang]
  title: Language-agnostic BERT Sentence Embedding
  booktitle: Proceedings of the 60th Annual Meeting of the Association for Computational Linguistics
  pages: 878–891
  year: 2022
  doi: 10.18653/v1/2022.acl-long.62
han2005:
  short: Han et al. 2005
  type: inproceedings
  author: [J. Han, Y. Yu, G. Liu, G. Xue]
  title: An Algorithm for Enumerating SCCs in Web Graph
  booktitle: Proceedings of the 7th Asia-Pacific Web Conference (APWeb 2005)
  series: Lecture Notes in Computer Science
  volume: 3399
  publisher: Springer
  year: 2005
fagrell1999:
  short: Fagrell and Sørensen 1999
  type: unpublished
  author: [Henrik Fagrell, Carsten Sørensen]
  title: Surveying the World Wide Web
  note: Authors' manuscript, Göteborg University and London School of Economics
  year: 1999
pehlivan2011:
  short: Pehlivan et al. 2011
  type: inproceedings
  author: [Zeynep Pehlivan, Anne Doucet, Stéphane Gançarski]
  title: Changing Vision for Access to Web Archives
  booktitle: Proceedings of the 1st International Temporal Web Analytics Workshop (TWAW 2011)
  series: CEUR Workshop Proceedings
  volume: 707
  pages: 41–48
  year: 2011
madhavan2008:
  short: Madhavan et al. 2008
  type: article
  author: [Jayant Madhavan, David Ko, Łucja Kot, Vignesh Ganapathy, Alex Rasmussen, Alon Halevy]
  title: Google's Deep-Web Crawl
  journal: Proceedings of the VLDB Endowment
  volume: 1
  number: 2
  pages: 1241–1252
  year: 2008
  doi: 10.14778/1454159.1454163
moelder2021:
  short: Mölder et al. 2021
  type: article
  author: [
    Felix Mölder, Kim Philipp Jablonski, Brice Letcher, Michael B. Hall,
    Christopher H. Tomkins-Tinch, Vanessa Sochat, Jan Forster, Soohyun Lee, Sven O. Twardziok,
    Alexander Kanitz, Andreas Wilm, Manuel Holtgrewe, Sven Rahmann, Sven Nahnsen, Johannes Köster,
  ]
  title: Sustainable Data Analysis with Snakemake
  journal: F1000Research
  volume: 10
  pages: 33
  year: 2021
  doi: 10.12688/f1000research.29032.2
