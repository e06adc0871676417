# TEMPORARY
def sources(explanation):
    return explanation.decision.sources if explanation.decision else ()
