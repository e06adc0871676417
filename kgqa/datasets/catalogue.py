"""Each data set's files, addresses, checksums and licence, and whether this machine has it."""

import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from kgqa.errors import KgqaError


@dataclass(frozen=True)
class Download:
    url: str
    path: str  # within the set's folder
    checksum: str | None = None  # "sha256:HEX", or "git:HEX" for a git blob id
    members: tuple[str, ...] = ()  # for a zip archive: the files to take from it, by name

    @property
    def files(self) -> tuple[str, ...]:
        return self.members or (self.path,)


@dataclass(frozen=True)
class DataSet:
    name: str
    credit: str
    licence: str
    publisher: str
    downloads: tuple[Download, ...]
    instead: tuple[str, ...] = ()  # the files of another layout, which can be used in place of the downloads
    content: str | None = None  # the fingerprint of its graph, for files that have no published checksum

    @property
    def folder(self) -> Path:
        return data_folder() / self.name

    @property
    def files(self) -> list[str]:
        return [file for download in self.downloads for file in download.files]

    @property
    def missing(self) -> list[str]:
        if self.instead and all((self.folder / file).is_file() for file in self.instead):
            return []
        return [file for file in self.files if not (self.folder / file).is_file()]

    @property
    def terms(self) -> str:
        return f"{self.credit}. Licence: {self.licence}."

    @property
    def by_hand(self) -> str:
        return f"By hand: get it from {self.publisher}, and put {', '.join(self.missing)} in {self.folder}."


def data_folder() -> Path:
    return Path(os.environ.get("KGQA_DATA") or user_cache_path("kgqa")).expanduser().absolute()


def absent(benchmark: str) -> list[DataSet]:
    """Return the data sets that a benchmark needs and this machine lacks."""
    return [DATA_SETS[name] for name in NEEDS.get(benchmark, ()) if DATA_SETS[name].missing]


def require(benchmark: str) -> None:
    if lacking := absent(benchmark):
        raise KgqaError(
            f"The data of {benchmark} is not in {data_folder()}. Run `kgqa data fetch {benchmark}`, or point KGQA_DATA "
            f"at the folder that holds it. {' '.join(data_set.by_hand for data_set in lacking)}"
        )


def named(name: str) -> list[DataSet]:
    """Return the data set of this name, with any other that its benchmark needs. A "-half" ending is ignored."""
    name = name.lower().removesuffix("-half")
    if name not in DATA_SETS:
        raise KgqaError(f"There is no data set '{name}'. There is: {', '.join(DATA_SETS)}.")
    return [DATA_SETS[needed] for needed in NEEDS.get(name, (name,))]


_GITHUB = "https://raw.githubusercontent.com"
_METAQA = f"{_GITHUB}/raresraf/KRAM/4abe8dc8464148ed6f16b858e2ac650ee38a9e6e/data"
_OPENKE = f"{_GITHUB}/thunlp/OpenKE/64c4ec8157abfc39112772e9825a349091da45f1/benchmarks/FB15K"
_KG_BERT = f"{_GITHUB}/yao8839836/kg-bert/0b8f625108efcb9b43603b6840f2548ff3d3c973/data/FB15K"
_WEBQSP = f"{_GITHUB}/truongvhphan/query2rule/cd63cdb2ce9cda053b5e0f7fc84f6d3edbd897f1/data/WebQSP.zip"
_CSQA = "https://s3.amazonaws.com/commensenseqa"
_QAGNN = f"{_GITHUB}/michiyasunaga/qagnn/1f529ea1bfcc4b692e2ae1e6c33aa84601452958/data/csqa"
ASSERTIONS, EDGE_LIST = "conceptnet-assertions-5.6.0.csv.gz", "edges.tsv"  # ConceptNet's two layouts
_METAQA_BLOBS = {
    (1, "train"): "a192cb2e9abfacd06f343d4210145b9df904168f",
    (1, "dev"): "fdf957c9704ba0c1c20ca681a5551f4ed3157137",
    (1, "test"): "11e49a35345a80b1d4ef0b5b90dc0abaa4034e52",
    (2, "train"): "cb020dcaef5c3f975536ca34296fbed42c78182f",
    (2, "dev"): "00cb1a9de04af5c1395504e5d7c8ac70b6e058b9",
    (2, "test"): "fed0fbbc3aa1dcd01ffa0920a701710bfdef26f6",
    (3, "train"): "77409d56af8d1fde7a4bec23cf5e1df1e0a08e59",
    (3, "dev"): "25a726639c5056995c2499645467701e509eb3c9",
    (3, "test"): "5784d0c3477b579fe6bf64b0845c962f4329e8c4",
}

DATA_SETS = {
    data_set.name: data_set
    for data_set in (
        DataSet(
            "metaqa",
            "MetaQA, Zhang et al. 2018",
            "CC BY 3.0",
            "the Google Drive folder linked from github.com/yuyuz/MetaQA",
            (
                Download(f"{_METAQA}/MetaQA/train.txt", "kb.txt", "git:f3cdca29bcb168bfc14f1400a2a76a48b1fe29c4"),
                *(
                    Download(
                        f"{_METAQA}/QA_data/MetaQA/qa_{split}_{hops}hop{'_old' * (split == 'train')}.txt",
                        f"{hops}-hop/vanilla/qa_{split}.txt",
                        f"git:{blob}",
                    )
                    for (hops, split), blob in _METAQA_BLOBS.items()
                ),
            ),
        ),
        DataSet(
            "webqsp",
            "WebQuestionsSP, Yih et al. 2016",
            "not verified; see the publisher's terms",
            "Microsoft's download centre (id 52763)",
            (
                Download(
                    _WEBQSP,
                    "WebQSP.zip",
                    "sha256:ee70ff1a90eb0be819e058f9f60107a2c8ccc0a14e0e307f394a5b332eea7d64",
                    ("WebQSP.train.json", "WebQSP.test.json"),
                ),
            ),
        ),
        DataSet(
            "fb15k",
            "FB15k, Bordes et al. 2013, from Freebase",
            "CC BY",
            "github.com/thunlp/OpenKE (benchmarks/FB15K) and github.com/yao8839836/kg-bert (data/FB15K)",
            (
                *(
                    Download(f"{_OPENKE}/{part}2id.txt", f"{part}2id.txt")
                    for part in ("entity", "relation", "train", "valid", "test")
                ),
                Download(
                    f"{_KG_BERT}/FB15k_mid2name.txt",
                    "FB15k_mid2name.txt",
                    "git:9d4cd4440c7982df57ede7fd53b3bba221ee8ea7",
                ),
            ),
            instead=("triples.tsv", "names.tsv"),
            content="a59da3693947aa7f08fc7ef3ced40d5d3571183a52dc51e293d24323a5de07d2",
        ),
        DataSet(
            "csqa",
            "CommonsenseQA, Talmor et al. 2019, in the split of Lin et al. 2019",
            "MIT",
            "tau-nlp.org/commonsenseqa and github.com/michiyasunaga/qagnn (data/csqa)",
            tuple(
                Download(f"{site}/{file}", file, f"sha256:{checksum}")
                for site, file, checksum in (
                    (
                        _CSQA,
                        "train_rand_split.jsonl",
                        "58ffa3c8472410e24b8c43f423d89c8a003d8284698a6ed7874355dedd09a2fb",
                    ),
                    (_CSQA, "dev_rand_split.jsonl", "3210497fdaae614ac085d9eb873dd7f4d49b6f965a93adadc803e1229fd8a02a"),
                    (
                        _QAGNN,
                        "inhouse_split_qids.txt",
                        "bc24a08c60927c72510e2f046929178b6baf9f9b26b3ac103b63bcff8f4d1d6b",
                    ),
                )
            ),
        ),
        DataSet(
            "obqa",
            "OpenBookQA, Mihaylov et al. 2018",
            "Apache-2.0, as its repository states",
            "github.com/allenai/OpenBookQA (Data/Main in its archive)",
            (
                Download(
                    "https://s3-us-west-2.amazonaws.com/ai2-website/data/OpenBookQA-V1-Sep2018.zip",
                    "OpenBookQA-V1-Sep2018.zip",
                    "sha256:82368cf05df2e3b309c17d162e10b888b4d768fad6e171e0a041954c8553be46",
                    ("train.jsonl", "dev.jsonl", "test.jsonl", "openbook.txt"),
                ),
            ),
        ),
        DataSet(
            "conceptnet",
            "ConceptNet 5, Speer et al. 2017",
            "CC BY-SA 4.0",
            "github.com/commonsense/conceptnet5/wiki/Downloads",
            (Download(f"https://s3.amazonaws.com/conceptnet/downloads/2018/edges/{ASSERTIONS}", ASSERTIONS),),
            instead=(EDGE_LIST,),
        ),
    )
}
NEEDS = {  # by benchmark
    "metaqa": ("metaqa",),
    "webqsp": ("webqsp", "fb15k"),
    "csqa": ("csqa", "conceptnet"),
    "obqa": ("obqa", "conceptnet"),
}
