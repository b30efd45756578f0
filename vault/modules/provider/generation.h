// The key managers' entries for making keys and parameters. The default provider makes them, on the host.
#pragma once

#include "vault/modules/provider/provider.h"

namespace pxc::provider {

void* newGeneration(const Provider& provider, const char* type, int selection, const OSSL_PARAM* options);
int setGenerationOptions(void* context, const OSSL_PARAM* options);
int setGenerationTemplate(void* context, void* key);
void* generateKey(void* context, OSSL_CALLBACK* progress, void* argument);
void freeGeneration(void* context);

}  // namespace pxc::provider
