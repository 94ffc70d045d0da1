graph:
  title: The link graph
  paper: baezayates2008
  extends: genealogy
  terms:
    Level: whether the graph's nodes are pages or whole sites.
    SCC: a strongly connected component, a group in which links lead from every node to every other.
    Core, IN and OUT: the largest SCC, the nodes that lead to it, and the nodes that it leads to.
    Bow-tie: the division of a graph into the core, IN, OUT and the rest.
    PageRank: the chance that someone who follows links at random is on a page.
    In-degree and out-degree: the numbers of links to a page and from it.
  tables:
    link_graph:
      title: The page graph and the site graph
      caption: >-
        Links follow redirects, and leave out repeats and those from a node to itself. A core is
        giant if it is more than a handful, holds a tenth of the nodes and is twice the size of the
        next SCC. The rows of Han et al. are of the Chinese web.
      headings:
        arcs: Links
        sccs: SCCs
        largest_scc: Largest SCC
        second_scc: Second SCC
        between_sites: Links between sites
      paper: han2005
    bowtie_regions:
      title: The regions of the bow-tie
      caption: >-
        The core is the largest SCC; IN reaches it and OUT is reached from it. A tube leads from IN to
        OUT, an in-tendril only from IN, and an out-tendril only to OUT. Other nodes are attached in
        some other way. Without a giant core, the regions describe one small SCC and not the graph.
      headings: {in: IN, out: OUT, in_tendril: In-tendril, out_tendril: Out-tendril}
    path_chance:
      title: The chance of a path from one random page to another
      caption: Pairs of distinct pages are sampled. Low and high bound the exact 95% interval.
      headings: {sampled: Pairs sampled, joined: With a path}
      paper: han2005
    power_laws:
      title: Power laws in the page graph
      caption: >-
        Under a power law, a value twice as large is rarer by a fixed factor, which the exponent
        sets. It is fitted to the tail, the values from xmin on; zeros are left out. The KS distance
        is the largest gap between fit and data. A negative ratio with p below 0.1 favours a
        log-normal distribution. Quote an exponent only where a power law is plausible.
      headings:
        xmin: xmin
        ks_distance: KS distance
        lognormal_ratio: Ratio to log-normal
        lognormal_p: p
      paper: han2005
    top_pages:
      title: The highest-ranked pages
      caption: A snapshot's ranks sum to 1.
      headings: {url: URL, pagerank: PageRank, in_degree: In-degree}
    table6_pagerank:
      title: Mean PageRank of parents and children
      caption: >-
        Times 100,000. A text takes its highest-ranked page. All texts and parents are
        ranked in the old snapshot, children in the new. Ranks sum to 1, so they are higher in a
        smaller crawl: compare along a row.
      headings: &roles
        all: All texts
        intra_parents: Parents, within a site
        inter_parents: Parents, between sites
        intra_children: Children, within a site
        inter_children: Children, between sites
    table7_connected:
      title: Parents and children on well-connected sites
      caption: >-
        The percentage of texts whose site is in the core or in OUT of the site graph. It says
        little where that graph has no giant core, which the last column tells for the old snapshot.
      headings: *roles
    components_in_graph:
      title: The kinds of parent and child in the graph
      caption: >-
        Their mean PageRank, and the share of them whose site is in the core or in OUT.
      headings: {component: Kind, pagerank: "PageRank × 100,000", percent_connected: "% in core or OUT"}
  figures:
    bowtie:
      title: The bow-tie
      caption: >-
        Each region's area is its share of the nodes. IN is left of the core and OUT right of it, with
        their tendrils above and the tubes below. Other and disconnected nodes are at the far right.
    graph_distributions:
      title: Distributions in the page graph
      caption: >-
        On log-log axes a power law is a straight line. A fit is drawn only where it is plausible. Han
        et al. found an exponent of about 2.3 for the sizes of SCCs.
    figure6_pagerank:
      title: PageRank of the kinds of parent and child
      caption: >-
        A cross marks a kind that has no pages. Baeza-Yates et al. found that repeat parents ranked
        very high and uncopied children low.
    figure7_connected:
      title: Parents and children on well-connected sites
      caption: >-
        The share of each kind whose site is in the core or in OUT of the site graph. A cross marks
        a kind that has no pages. Baeza-Yates et al. found that the children of other sites were the
        least connected.
