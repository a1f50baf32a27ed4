package main

import "strings"

// The toolbox, on every shape that makes sense for it, beside its best peers. The
// tiny rows check that a command ends within 50 ms, and a call within 10.
func init() {
	const (
		blas   = `squareform(pairwise_distances(x.astype(float), metric="METRIC"), checks=False)`
		scipy  = `pdist(x, "METRIC")`
		vector = `fastcluster.linkage_vector(x, "METHOD")`
		stored = `fastcluster.linkage(x, "METHOD")`
	)
	for _, c := range []comparison{
		pdistOf("tall-60", "euclidean").called(),
		pdistOf("tall-20000", "euclidean", scipy).copied(),
		pdistOf("many-16000", "cosine", scipy),
		pdistOf("heavy-12000", "hamming", scipy),
		pdistOf("heavy-3000", "minkowski", `pdist(x, "minkowski", p=3.2)`).with("-p 3.2"),
		pdistOf("counts-4000", "cosine", blas).called(),
		pdistOf("counts-500", "jaccard", `pdist(x.toarray() > 0, "jaccard")`),
		pdistOf("wide-2000", "euclidean", blas).boundBy("the multiply-adds"),

		linkageOf("tall-60", "average").called(),
		linkageOf("blobs20k", "single", vector).frugal(),
		linkageOf("blobs20k", "complete", stored).frugal(),
		linkageOf("blobs20k", "average", stored).frugal().called(),
		linkageOf("blobs20k", "ward", vector).frugal(),
		linkageOf("tall-20000", "median", vector),
		linkageOf("copies-12000", "average", stored),
		linkageOf("many-12000", "centroid", vector),
		linkageOf("wide-600", "ward", stored),
		linkageOf("counts-4000", "average", `fastcluster.linkage(squareform(pairwise_distances(x.astype(float)), checks=False), "METHOD")`),
		linkageOfMatrix("tall-20000", "single").copied(),
		linkageOfMatrix("heavy-12000", "average"),
		linkageOfMatrix("many-12000", "ward"),
		linkageOfMatrix("many-12000", "centroid"),
		linkageOfMatrix("noise-12000", "average"),
		linkageOfMatrix("noise-12000", "ward"),

		treeOf("tall-60", "cut -k 3", ``, `concord.cut(z, 3)`),
		treeOf("tall-5000000", "cut --criterion maxclust -t 500", `"cut":{"criterion":"maxclust","threshold":500}`,
			`concord.fcluster(z, 500, "maxclust")`, `hierarchy.fcluster(z, 500, "maxclust")`).copied(),
		treeOf("many-200000", "inconsistent", ``, ``, `hierarchy.inconsistent(z)`),
		treeOf("tall-5000000", "order", ``, `concord.leaves_list(z)`, `hierarchy.leaves_list(z)`).copied(),
		treeOf("tall-20000", "cophenet", `"square":false`, `concord.cophenet(z)`, `hierarchy.cophenet(z)`).copied(),
		{
			name: "tree/heavy-12000/correlation", command: "tree cophenet {z} --data {x} --json", fields: "correlation",
			peers: []string{`hierarchy.cophenet(z, pdist(x))[0]`},
		},
		{
			name: "linkage/many-1500/optimal-order", command: "linkage {x} --method average --optimal-order",
			peers: []string{`hierarchy.linkage(x, "average", optimal_ordering=True)`},
		},

		silhouetteOf("tall-60", "euclidean").withoutPeers().called(),
		silhouetteOf("tall-20000", "euclidean").called(),
		silhouetteOf("copies-12000", "cityblock"),
		silhouetteOf("wide-2000", "euclidean"),
		silhouetteOf("fashion20k", "euclidean"),
		silhouetteOf("many-16000", "cosine"),
		silhouetteOf("counts-4000", "euclidean"),
		{
			name: "score/heavy-12000/matrix", command: "score {labels} --data {d} --input distances --json", fields: "silhouette",
			peers: []string{`silhouette_score(squareform(d), labels, metric="precomputed")`},
		},
		{
			name: "score/many-200000/agreement", command: "score {labels} {guess} --json", fields: "ari nmi ami",
			python: `[s := concord.score(labels, guess)] and [s["ari"], s["nmi"], s["ami"]]`,
			peers:  []string{`[f(labels, guess) for f in (adjusted_rand_score, normalized_mutual_info_score, adjusted_mutual_info_score)]`},
		},

		// For these, the calls add only the cost of moving the data to what the command takes.
		{name: "cluster/tall-60/8", python: `concord.cluster(x, 8).k`, request: `{"cluster":{"k":8}} data={x}`, fields: "k"},
		{name: "cluster/tall-60/3", python: `concord.cluster(x, 3).k`, request: `{"cluster":{"k":3}} data={x}`, fields: "k", note: "; the runs double"},
		kmeansOf("blobs1m"),
		kmeansOf("fashion70k"),
	} {
		register(c.name, c.run)
	}
}

func pdistOf(workload, metric string, peers ...string) comparison {
	return comparison{
		name: "pdist/" + workload + "/METRIC", command: "pdist {x} --metric METRIC", peers: peers,
		python: `concord.pdist(x, "METRIC")`, request: `{"pdist":{"metric":"METRIC"}} data={x}`, commandOnly: true,
	}.replace("METRIC", metric)
}

func linkageOf(workload, method string, peers ...string) comparison {
	return comparison{
		name: "linkage/" + workload + "/METHOD", command: "linkage {x} --method METHOD", peers: peers,
		python: `concord.linkage(x, "METHOD")`, request: `{"linkage":{"method":"METHOD"}} data={x}`, commandOnly: true,
	}.replace("METHOD", method)
}

func linkageOfMatrix(workload, method string) comparison {
	return comparison{
		name: "linkage/" + workload + "/matrix/METHOD", command: "linkage {d} --input distances --method METHOD", peers: []string{`fastcluster.linkage(d, "METHOD")`},
		python: `concord.linkage(d, "METHOD")`, request: `{"linkage":{"method":"METHOD"},"preparation":{"input":"distances"}} data={d}`, commandOnly: true,
	}.replace("METHOD", method)
}

// treeOf takes the words after "tree", and has a Go call if it has options.
func treeOf(workload, words, options, python string, peers ...string) comparison {
	operation, flags, _ := strings.Cut(words, " ")
	c := comparison{name: "tree/" + workload + "/" + operation, command: "tree " + operation + " {z} " + flags, python: python, peers: peers}
	if options != "" {
		c.request = `{"tree":{"operation":"` + operation + `",` + options + `}} data={z}`
	}
	return c
}

func silhouetteOf(workload, metric string) comparison {
	return comparison{
		name: "score/" + workload + "/METRIC", command: "score {labels} --data {x} --metric METRIC --json", fields: "silhouette",
		python:  `concord.score(labels, data=x, metric="METRIC")["silhouette"]`,
		request: `{"score":{"metric":"METRIC"}} data={labels} features={x}`, commandOnly: true,
		peers: []string{`silhouette_score(x, labels, metric="METRIC")`}, tolerance: 1e-4, // the peer keeps single precision
	}.replace("METRIC", metric)
}

func kmeansOf(workload string) comparison {
	return comparison{
		name: "calls/" + workload + "/kmeans", fields: "sse", tolerance: 0.005,
		python: `concord.kmeans(x, 10).summary["sse"]`, request: `{"kmeans":{"k":10}} data={x}`,
		peers: []string{`KMeans(10, random_state=0).fit(x).inertia_`},
	}
}
